"""What the pages for memory, skills and scheduled tasks share: a list of cards, and a form."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QFormLayout, QPlainTextEdit, QWidget

from oda_desktop.errors import OdaError
from oda_desktop.phrases import encodable
from oda_desktop.ui.dialogs import Dialog
from oda_desktop.ui.scrolling import RowList
from oda_desktop.ui.theme import em
from oda_desktop.ui.widgets import Part, column, frame, icon_label, label, row
from oda_desktop.ui.workers import Workers

T = TypeVar("T")


class _Cards(RowList):
    def __init__(self, make: Callable[[int], QWidget]) -> None:
        super().__init__()
        self._make = make

    def make_row(self, index: int) -> QWidget:
        return frame("", column(self._make(index), margins=(0, 0, 2, 8)))


class CardsPage(QWidget, Generic[T]):
    """It loads its entries off the UI thread, whenever it is shown or has changed one."""

    def __init__(self, workers: Workers, name: str) -> None:
        super().__init__()
        self.workers = workers
        self._entries: list[T] | None = None
        self._cards = _Cards(lambda index: self.card((self._entries or [])[index]))
        self._cards.setAccessibleName(name)
        self._empty = frame("card")
        self._empty.hide()

    def load(self) -> list[T]:
        raise NotImplementedError

    def card(self, entry: T) -> QWidget:
        """A control with an object name keeps the focus when the cards are made again."""
        raise NotImplementedError

    def compose(self, head: Sequence[Part], icon: str, when_empty: str) -> None:
        words = label(when_empty, "muted", wrap=True)
        words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._empty.setLayout(column(row(None, icon_label(icon), None), words, margins=28))
        # The margin matches the list's scroll bar, so that the right edges line up.
        above = column(*head, self._empty, spacing=12, margins=(0, 0, 13, 0))
        self.setLayout(column(above, (self._cards, 1), spacing=12))

    def refresh(self) -> None:
        self.workers.run(self, self.load, self._show, key="load")

    def look_again(self) -> None:
        """A refresh that nobody asked for, which must not tell the same error over and over."""
        if self.isVisible() and self._entries is not None:
            self.workers.run(self, self.load, self._show, lambda _: None, key="load")

    def change(self, work: Callable[[], object]) -> None:
        self.workers.run(self, work, lambda _: self.refresh(), in_order=True)

    def open_form(self, form: Dialog) -> None:
        form.finished.connect(self.refresh)
        form.open()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _show(self, entries: list[T]) -> None:
        if entries == self._entries:
            return
        focus = self.window().focusWidget()
        name = focus.objectName() if focus and self._cards.isAncestorOf(focus) else ""
        self._entries = entries
        self._empty.setVisible(not entries)
        self._cards.setFocusPolicy(Qt.FocusPolicy.TabFocus if entries else Qt.FocusPolicy.NoFocus)
        self._cards.reset(len(entries), em(6), keep_position=True)
        for made in self._cards.rows.values() if name else ():
            if again := made.findChild(QWidget, name):
                again.setFocus()


class Form(Dialog):
    """It stays open until it has saved, so a refusal loses nothing that was typed."""

    def __init__(self, parent: QWidget, workers: Workers, title: str) -> None:
        super().__init__(parent, title)
        self.setMinimumWidth(em(40))
        self.workers = workers
        self.fields = QFormLayout()
        self.fields.setHorizontalSpacing(14)
        self.fields.setVerticalSpacing(10)
        self.fields.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._problem = label("", "error", wrap=True)
        self._problem.hide()
        self._save = self.main_button("Save", self._submit)
        # Enter alone starts a new line in the text box.
        QShortcut(QKeySequence("Ctrl+Return"), self, self._save.click)

    def saving(self) -> Callable[[], object]:
        """Reads the fields, and returns the work that stores them."""
        raise NotImplementedError

    def lay_out(self, *below: Part) -> None:
        self.compose([self.fields, *below, self._problem], [self.cancel_button(), self._save])

    def text_box(self, name: str, text: str, hint: str) -> QPlainTextEdit:
        box = QPlainTextEdit(text, tabChangesFocus=True, placeholderText=hint)
        box.setAccessibleName(name)
        box.setFixedHeight(em(7))
        self.fields.addRow(label(name), box)
        box.setFocus()
        return box

    def _submit(self) -> None:
        self._save.setEnabled(False)
        self.workers.run(self, self.saving(), lambda _: self.accept(), self._refused, in_order=True)

    def _refused(self, error: Exception) -> None:
        self._save.setEnabled(True)
        if not isinstance(error, OdaError):
            self.workers.failed.emit(error)
            return
        self._problem.setText(encodable(str(error)))
        self._problem.show()


def card_frame(*parts: Part) -> QWidget:
    return frame("card", column(*parts, spacing=4, margins=(14, 10, 10, 12)))
