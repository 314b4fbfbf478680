"""The Settings page that lists, edits and deletes notes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from oda_desktop.assistant.loading import AGENTS_FILE, AgentsFile, agents_file
from oda_desktop.assistant.memory import Memory, Note
from oda_desktop.chat.chat import Chat
from oda_desktop.chat.oda import Oda
from oda_desktop.ui.dialogs import confirm
from oda_desktop.ui.settings.memory_skills_schedule import CardsPage, Form, card_frame
from oda_desktop.ui.widgets import (
    ElidedLabel,
    button,
    icon_button,
    icon_label,
    label,
    one_line,
    row,
    set_role,
)
from oda_desktop.ui.workers import Workers

_EVERYWHERE = "All chats"


class MemoryPage(CardsPage[Note]):
    def __init__(self, oda: Oda, workers: Workers, chat: Chat | None = None) -> None:
        super().__init__(workers, "Notes")
        self._memory = oda.assistant.memory
        self._chat = chat
        self._agents = label("", "small", wrap=True)
        self._agents.hide()
        about = label(
            "Oda keeps these notes from chat to chat, and sends them to the model with each "
            "message. A rewind does not undo them.",
            "muted",
            wrap=True,
        )
        add = button("Add note", partial(self._edit, None), icon="plus")
        self.compose(
            [row((about, 1), add, spacing=20), self._agents],
            "notebook-pen",
            "No notes yet. Ask Oda to remember something, or add a note here.",
        )

    def load(self) -> list[Note]:
        return self._memory.notes()

    def card(self, entry: Note) -> QWidget:
        edit = icon_button("pencil", "Edit note", partial(self._edit, entry))
        edit.setObjectName(f"edit {entry.id}")
        delete = icon_button("trash-2", "Delete note", partial(self._delete, entry))
        for control in (edit, delete):
            control.setAccessibleDescription(entry.text)
        reach = ElidedLabel(str(entry.folder or _EVERYWHERE), "small")
        icon = icon_label("folder" if entry.folder else "user")
        return card_frame(
            row(icon, 4, (reach, 1), edit, delete, spacing=2), label(entry.text, wrap=True)
        )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if chat := self._chat:
            self.workers.run(self, lambda: agents_file(chat.places), self._show_agents)

    def _show_agents(self, found: AgentsFile | None) -> None:
        text = f"This workspace's {AGENTS_FILE} is sent too."
        if found is None:
            text = f"For longer instructions, put an {AGENTS_FILE} in the workspace."
        elif found.problem:
            text = f"This workspace's {AGENTS_FILE} is not read: {found.problem}."
        set_role(self._agents, "error" if found and found.problem else "small")
        self._agents.setText(text)
        self._agents.show()

    def _edit(self, note: Note | None) -> None:
        self.open_form(_NoteForm(self, self.workers, self._memory, note, self._chat))

    def _delete(self, note: Note) -> None:
        delete = partial(self.change, partial(self._memory.delete, note.id))
        confirm(self, "Delete this note?", note.text, "Delete", delete)


class _NoteForm(Form):
    def __init__(
        self,
        parent: QWidget,
        workers: Workers,
        memory: Memory,
        note: Note | None,
        chat: Chat | None,
    ) -> None:
        super().__init__(parent, workers, "Edit note" if note else "Add note")
        self._memory = memory
        self._note = note
        self._text = self.text_box("Note", note.text if note else "", "I write in British English.")
        self._folders = [note.folder] if note else [None, chat.folder] if chat else [None]
        self._reach = QComboBox()
        self._reach.setAccessibleName("Used in")
        self._reach.addItems(
            [f"Chats in {one_line(f.name or str(f))}" if f else _EVERYWHERE for f in self._folders]
        )
        self._reach.setEnabled(len(self._folders) > 1)
        self.fields.addRow(label("Used in"), self._reach)
        self.lay_out()

    def saving(self) -> Callable[[], object]:
        text = self._text.toPlainText()
        if self._note:
            return partial(self._memory.rewrite, self._note.id, text)
        return partial(self._memory.add, text, self._folders[self._reach.currentIndex()])
