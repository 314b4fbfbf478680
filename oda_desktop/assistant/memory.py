"""Short notes that are kept across chats, for the user or for one workspace."""

import os
from dataclasses import dataclass
from pathlib import Path

from oda_desktop.errors import OdaError
from oda_desktop.phrases import encodable
from oda_desktop.store.database import Database

# Every note is sent with every request, so there must be few and short ones.
_MAX_NOTE_CHARS = 500
MAX_NOTES = 30


@dataclass(frozen=True)
class Note:
    id: int
    text: str
    folder: Path | None
    """Its workspace. None for a note about the user, which every chat gets."""


class Memory:
    def __init__(self, database: Database) -> None:
        self._database = database

    def notes(self) -> list[Note]:
        """The user's first, then each workspace's, oldest first."""
        rows = self._database.rows("SELECT id, text, folder FROM notes ORDER BY folder, id")
        return [
            Note(note_id, text, Path(os.fsdecode(folder)) if folder else None)
            for note_id, text, folder in rows
        ]

    def notes_for(self, folder: Path) -> list[Note]:
        """Those that a chat in the real `folder` gets."""
        return [note for note in self.notes() if note.folder in (None, folder)]

    def add(self, text: str, folder: Path | None = None) -> Note:
        """A note that is there already is not kept twice."""
        text = _tidied(text)
        with self._database.transaction():
            others = [note for note in self.notes() if note.folder == folder]
            if same := next((note for note in others if note.text == text), None):
                return same
            if len(others) >= MAX_NOTES:
                raise OdaError(
                    f"There are already {MAX_NOTES} notes for "
                    f"{'this workspace' if folder else 'all chats'}. Delete or merge some first."
                )
            sql = "INSERT INTO notes (text, folder) VALUES (?, ?)"
            note_id = self._database.execute(sql, (text, os.fsencode(folder) if folder else None))
        return Note(note_id, text, folder)

    def rewrite(self, note_id: int, text: str) -> None:
        sql = "UPDATE notes SET text = ? WHERE id = ?"
        with self._database.transaction() as connection:
            if not connection.execute(sql, (_tidied(text), note_id)).rowcount:
                raise OdaError("This note has been deleted meanwhile. Add it as a new one.")

    def delete(self, note_id: int) -> None:
        self._database.execute("DELETE FROM notes WHERE id = ?", (note_id,))


def _tidied(text: str) -> str:
    """One line, so that a note cannot pass for another part of the instructions."""
    text = " ".join(encodable(text).split())
    if not text:
        raise OdaError("A note needs some text.")
    if len(text) > _MAX_NOTE_CHARS:
        raise OdaError(
            f"A note may have {_MAX_NOTE_CHARS} characters, and this one has {len(text):,}. "
            "Shorten it."
        )
    return text
