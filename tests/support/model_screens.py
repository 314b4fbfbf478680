"""Using the screens for models as a user or a screen reader would: by the names of controls."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLabel, QWidget

from oda_desktop.ui.workers import Workers


def control(screen, name):
    found = [
        widget
        for widget in screen.findChildren(QWidget)
        if widget.isVisible() and widget.window() is screen.window()
        if widget.accessibleName().startswith(name)
    ]
    assert len(found) == 1, f"{len(found)} controls are named {name}"
    return found[0]


def press(screen, name):
    QApplication.processEvents()
    QTest.keyClick(control(screen, name), Qt.Key.Key_Space)


def type_into(screen, name, text):
    field = control(screen, name)
    QTest.keyClick(field, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    QTest.keyClicks(field, text)


def words(screen):
    QApplication.processEvents()
    return "\n".join(label.text() for label in screen.findChildren(QLabel) if label.isVisible())


def dialog_over(screen):
    (dialog,) = (d for d in screen.window().findChildren(QDialog) if d.isVisible())
    return dialog


def tab_stops(screen):
    """The names that Tab passes, starting with the topmost control."""
    stops, widget = [], screen.nextInFocusChain()
    while widget is not screen:
        takes_focus = widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy()
        if takes_focus and widget.isVisible() and widget.isEnabled():
            stops.append(widget.accessibleName())
        widget = widget.nextInFocusChain()
    return stops


def shown(qtbot, make, oda):
    """For a fixture: the screen, with workers that are idle before the data folder closes."""
    workers, unexpected = Workers(), []
    workers.failed.connect(unexpected.append)
    screen = make(oda.models, workers)
    screen.show()
    qtbot.waitUntil(workers.is_idle, timeout=30_000)
    yield screen
    for dialog in screen.findChildren(QDialog):
        dialog.close()
    screen.close()
    workers.close()
    screen.deleteLater()
    assert unexpected == []
