"""Opening Settings and filling in its forms, by the names that a screen reader would say."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support import ui


def open_page(window, name):
    ui.click(window, "Settings")
    settings = ui.dialog(window, "Settings")
    ui.click_entry(settings, "Settings pages", name)
    ui.settle(window)
    return settings


def open_form(parent, button, title):
    ui.click(parent, button)
    return ui.dialog(parent.window(), title)


def finish(window, dialog, button="Save"):
    """Click the button that closes a dialog, and wait for what follows from it."""
    closed = []
    dialog.finished.connect(closed.append)
    ui.click(dialog, button)
    ui.until(lambda: closed, what="the dialog to close")
    ui.settle(window)


def control(parent, name):
    (found,) = ui.until(lambda: ui.shown(parent, name=name), what=name)
    return found


def fill(parent, name, text):
    field = control(parent, name)
    QTest.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClicks(field, text)


def tab_stops(parent):
    """The names that Tab passes within `parent`, in order."""
    top = parent.window()
    stops, widget = [], top.nextInFocusChain()
    while widget is not top:
        takes_focus = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
        if takes_focus and widget.isVisible() and parent.isAncestorOf(widget):
            stops.append(widget.accessibleName() or widget.text())
        widget = widget.nextInFocusChain()
    return stops
