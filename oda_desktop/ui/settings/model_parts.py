"""What the screens for models share: a card, a field for a key, and a line that tells progress."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeVar

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QDesktopServices, QHideEvent
from PySide6.QtWidgets import QFrame, QLayout, QLineEdit, QPushButton, QWidget

from oda_desktop.cancellation import Cancellation
from oda_desktop.errors import OdaError
from oda_desktop.models.providers import Provider
from oda_desktop.phrases import encodable
from oda_desktop.ui.icons import set_icon
from oda_desktop.ui.widgets import Part, button, column, frame, icon_label, label, row, set_role
from oda_desktop.ui.workers import Workers

T = TypeVar("T")


def option_card(icon: str, title: str, *body: Part, role: str = "card") -> QFrame:
    picture = column(1, icon_label(icon, "accent"), None, spacing=0)
    content = column(label(title, "strong"), *body, spacing=7)
    card = frame(role, row(picture, (content, 1), spacing=11, margins=(14, 12, 14, 13)))
    card.setAccessibleName(title)
    return card


def order_tabs(screen: QWidget) -> None:
    """Tab follows the layout, rather than the order in which the widgets were made."""

    def controls(layout: QLayout | None) -> Iterator[QWidget]:
        for index in range(layout.count() if layout else 0):
            if layout and (item := layout.itemAt(index)):
                widget = item.widget()
                if widget and widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
                    yield widget
                else:
                    yield from controls(widget.layout() if widget else item.layout())

    for first, second in pairwise(controls(screen.layout())):
        QWidget.setTabOrder(first, second)


def key_field() -> QLineEdit:
    field = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
    field.setAccessibleName("API key")
    return field


def key_link(provider: Callable[[], Provider]) -> QPushButton:
    def open_page() -> None:
        QDesktopServices.openUrl(QUrl(provider().facts.key_page))

    return button("Get a key", open_page, "flat", "external-link")


def where_a_key_stays(provider: Provider, has_keyring: bool) -> str:
    if has_keyring:
        return "The key is kept in this computer's keyring, and goes to no other server."
    variables = provider.facts.key_variables
    remedy = f" To keep it, set {variables[0]} before starting Oda." if variables else ""
    return f"This computer has no keyring, so a key typed here lasts until Oda quits.{remedy}"


class StatusLine(QWidget):
    """Hidden while it has nothing to say."""

    def __init__(self) -> None:
        super().__init__()
        self._icon = icon_label("info")
        self._text = label(wrap=True)
        self._row = row((self._text, 1), spacing=7)
        self._row.insertWidget(0, self._icon, alignment=Qt.AlignmentFlag.AlignTop)
        self.setLayout(self._row)
        self.hide()

    def clear(self) -> None:
        self._say("", "muted", "info", "muted")

    def succeed(self, text: str) -> None:
        self._say(text, "success", "circle-check", "success")

    def fail(self, text: str) -> None:
        self._say(text, "error", "circle-alert", "danger")

    def _say(self, text: str, role: str, icon: str, color: str) -> None:
        set_icon(self._icon, icon, color)
        set_role(self._text, role)
        self._text.setText(encodable(text))
        self.setVisible(bool(text))
        if text:
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, encodable(text)))


class TaskLine(StatusLine):
    """Runs one slow thing at a time, and stops it when the user cancels or leaves the screen."""

    busy = Signal(bool)

    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self._workers = workers
        self._running: Cancellation | None = None
        self._stop = button("Stop", self.clear, "quiet")
        self._stop.hide()
        self._row.addWidget(self._stop, alignment=Qt.AlignmentFlag.AlignTop)

    def run(
        self, text: str, work: Callable[[Cancellation], T], done: Callable[[T], object]
    ) -> None:
        def succeeded(result: T) -> None:
            self.clear()
            done(result)

        def failed(error: Exception) -> None:
            self.clear()
            if isinstance(error, OdaError):
                self.fail(str(error))
            else:
                self._workers.failed.emit(error)

        self.clear()
        self._running = cancellation = Cancellation()
        self._say(text, "muted", "hourglass", "muted")
        self._stop.show()
        self.busy.emit(True)
        self._workers.run(self, lambda: work(cancellation), succeeded, failed, key="task")

    def clear(self) -> None:
        running, self._running = self._running, None
        super().clear()
        if running:
            running.cancel()
            self._workers.drop(self, "task")
            self._stop.hide()
            self.busy.emit(False)

    def hideEvent(self, event: QHideEvent) -> None:
        if self._running and not event.spontaneous():
            self.clear()
