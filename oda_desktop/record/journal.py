"""The one writer's lock, and settling entries that were written ahead."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from oda_desktop.files.disk_threads import DiskThreads
from oda_desktop.store.database import Database
from oda_desktop.store.locks import Lock

if TYPE_CHECKING:
    from oda_desktop.files.atomic import Replacement

_PATIENCE_SECONDS = 300


class Journal:
    """Shared by all chats of a data folder."""

    def __init__(self, database: Database) -> None:
        self.threads = DiskThreads()
        self._database = database
        self._lock = Lock(
            database.path.parent / "locks" / "writer",
            "Another Oda has been changing files for several minutes. Try again when it is done.",
        )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Whatever is unconfirmed when the lock is won was left by a crash or a full disk."""
        with self._lock.held(_PATIENCE_SECONDS) as outermost:
            if outermost:
                self._recover()
            yield

    def recover(self) -> None:
        if self._database.row("SELECT 1 FROM unconfirmed LIMIT 1"):
            with self.locked():
                pass

    def expect(self, entry_id: int, replacement: Replacement) -> None:
        folder = replacement.new_folder
        self._database.execute(
            "INSERT INTO unconfirmed VALUES (?, ?, ?)",
            (entry_id, os.fsencode(replacement.temporary), folder and os.fsencode(folder)),
        )

    def confirm(self, entry_ids: Iterable[int]) -> None:
        rows = [(entry_id,) for entry_id in entry_ids]
        with self._database.transaction() as connection:
            connection.executemany(
                "REPLACE INTO heads SELECT chat_id, path, id FROM entries WHERE id = ?", rows
            )
            connection.executemany("DELETE FROM unconfirmed WHERE entry_id = ?", rows)

    def withdraw(self, entry_id: int) -> None:
        """Forget an entry whose change did not happen."""
        with self._database.transaction() as connection:
            connection.execute(
                "UPDATE chats SET stored_bytes = stored_bytes - coalesce(length(patch), 0)"
                " FROM entries WHERE entries.id = ? AND chats.id = entries.chat_id",
                (entry_id,),
            )
            connection.execute("DELETE FROM entries WHERE id = ?", (entry_id,))

    def _recover(self) -> None:
        for entry_id, before, *names in self._database.rows(
            "SELECT id, before, path, temporary, new_folder"
            " FROM unconfirmed CROSS JOIN entries ON id = entry_id ORDER BY entry_id"
        ):
            from oda_desktop.files.atomic import Replacement  # Most starts do not need it.

            path, temporary, new_folder = (name and os.fsdecode(name) for name in names)
            replacement = Replacement(
                Path(path), temporary, Path(new_folder) if new_folder else None
            )
            if replacement.never_happened(before):
                replacement.discard()
                self.withdraw(entry_id)
            else:
                self.confirm([entry_id])
