"""A chat's append-only log of changes to files."""

import os
from enum import StrEnum
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from oda_desktop.files.disk import Attributes
from oda_desktop.store import codec
from oda_desktop.store.database import Database


class Cause(StrEnum):
    STEP = "step"
    RESTORE = "restore"
    """An earlier state was put back exactly."""
    MERGE = "merge"
    """The file was taken towards an earlier state, keeping other changes."""
    HUNK = "hunk"
    """One hunk was reverted."""


class Entry(NamedTuple):
    """One change to one file. A hash of None means that the file was absent.

    A set of outside changes is a bit mask: bit n is the nth one met in this file.
    """

    id: int
    path: Path
    item_id: int
    cause: Cause
    before: str | None
    after: str | None
    no_copy: str | None
    outside_met: int
    outside_before: int
    outside_after: int
    target_id: int | None
    """For a restore or a merge: the entry whose "before" it aimed at."""
    until: int | None
    """For a merge: Oda's changes after this position were kept."""
    added: int
    removed: int
    displaces: bool
    """Whether it made or removed the file, or put another one, with its own mode, there."""
    drops_moved_text: bool
    """Whether it overwrote outside changes that a move had brought from another place."""

    def outside_in(self, digest: str | None) -> int:
        """The outside changes in the file, if this is its last entry and it holds `digest`."""
        return self.outside_after | (digest != self.after) << self.outside_met


_CAUSES = {cause.value: cause for cause in Cause}
_FIELDS = (
    "item_id, cause, before, after, no_copy, outside_met, outside_before, outside_after, "
    "target_id, until, added, removed, displaces, drops_moved_text"
)
_SELECT = f"SELECT entries.id, entries.path, {_FIELDS} FROM entries"
_HEADS = f"{_SELECT} JOIN heads ON heads.entry_id = entries.id WHERE heads.chat_id = ?"
_LAST = f"{_HEADS} AND heads.path = ?"
_WRITTEN = f"chat_id, path, attributes, patch, {_FIELDS}"
_INSERT = f"INSERT INTO entries ({_WRITTEN}) VALUES (?{', ?' * _WRITTEN.count(',')})"


class Log:
    def __init__(self, database: Database, chat_id: int) -> None:
        self._database = database
        self._chat_id = chat_id

    def position(self) -> int:
        sql = "SELECT max(entry_id) FROM heads WHERE chat_id = ?"
        return self._database.row(sql, (self._chat_id,))[0] or 0

    def mark_boundary(self) -> int:
        """Make the present position one that files can be restored to, and return it."""
        position = self.position()
        sql = "UPDATE chats SET boundary = ? WHERE id = ?"
        self._database.execute(sql, (position, self._chat_id))
        return position

    def boundary(self) -> int:
        sql = "SELECT boundary FROM chats WHERE id = ?"
        return int(self._database.row(sql, (self._chat_id,))[0])

    def last(self, path: Path) -> Entry | None:
        row = self._database.row(_LAST, (self._chat_id, os.fsencode(path)))
        return _entry(row) if row else None

    def last_of_each(self, since: int) -> list[Entry]:
        """The last entry of every file that changed after a position, by path."""
        found = self._select(f"{_HEADS} AND heads.entry_id > ?", self._chat_id, since)
        return sorted(found, key=lambda entry: str(entry.path))

    def first_and_last(self, since: int, path: Path | None) -> list[tuple[Entry, Entry]]:
        """The two ends of what happened after a position, for one file or for each, by path."""
        only = " AND heads.path = ?3" if path else ""
        sql = (
            f"{_SELECT} JOIN heads ON entries.id IN (entry_id, (SELECT min(id) FROM entries"
            " WHERE chat_id = ?1 AND path = heads.path AND id > ?2))"
            f" WHERE heads.chat_id = ?1 AND entry_id > ?2{only} ORDER BY +heads.path, entries.id"
        )
        found = self._select(sql, self._chat_id, since, *([os.fsencode(path)] if path else []))
        ends = (list(entries) for _, entries in groupby(found, key=attrgetter("path")))
        return [(entries[0], entries[-1]) for entries in ends]

    def of_file(self, path: Path, since: int = 0) -> list[Entry]:
        sql = f"{_SELECT} WHERE chat_id = ? AND path = ? AND id > ? ORDER BY id"
        return self._select(sql, self._chat_id, os.fsencode(path), since)

    def paths_under(self, folder: Path) -> list[Path]:
        inside = os.fsencode(folder) + os.sep.encode()
        beyond = inside[:-1] + bytes([inside[-1] + 1])
        sql = "SELECT path FROM heads WHERE chat_id = ? AND path > ? AND path < ?"
        rows = self._database.rows(sql, (self._chat_id, inside, beyond))
        return [_stored_path(row[0]) for row in rows]

    def displaced_since(self, position: int, *, by_restores: bool = False) -> set[Path]:
        only = " AND cause != 'step'" if by_restores else ""
        sql = (
            "SELECT path FROM heads WHERE chat_id = ?1 AND entry_id > ?2 AND EXISTS (SELECT 1 FROM"
            f" entries WHERE chat_id = ?1 AND path = heads.path AND id > ?2 AND displaces{only})"
        )
        return {_stored_path(row[0]) for row in self._database.rows(sql, (self._chat_id, position))}

    def moves(self, since: int = 0) -> list[tuple[Path, Path]]:
        """Each move's old and new path. No other step changes two files."""
        sql = (
            "SELECT old.path, new.path FROM entries old INDEXED BY removing_steps"
            " CROSS JOIN entries new ON new.item_id = old.item_id AND new.path != old.path"
            " WHERE old.chat_id = ? AND old.id > ? AND old.after IS NULL AND old.cause = 'step'"
        )
        rows = self._database.rows(sql, (self._chat_id, since))
        return [(_stored_path(old), _stored_path(new)) for old, new in rows]

    def of_item(self, item_id: int) -> list[Entry]:
        return self._select(f"{_SELECT} WHERE item_id = ? ORDER BY id", item_id)

    def line_counts(self, step_id: int) -> tuple[int, int] | None:
        """The lines that a step added and removed, if it changed a file."""
        sql = "SELECT sum(added), sum(removed) FROM entries WHERE item_id = ? AND cause = 'step'"
        added, removed = self._database.row(sql, (step_id,))
        return None if added is None else (added, removed)

    def overwriting_outside_changes(self) -> list[Entry]:
        sql = (
            f"{_SELECT} WHERE chat_id = ? AND cause = ? AND before IS NOT NULL"
            " AND no_copy IS NULL AND (outside_before != outside_after OR drops_moved_text)"
        )
        return self._select(sql, self._chat_id, Cause.RESTORE)

    def attributes(self, entry: Entry) -> Attributes | None:
        """The mode, owner and extended attributes that the file had before `entry`."""
        (text,) = self._database.row("SELECT attributes FROM entries WHERE id = ?", (entry.id,))
        return codec.decode(Attributes, text) if text else None

    def append(self, entry: Entry, attributes: Attributes | None, patch: bytes | None) -> int:
        """Returns the new entry's id; `entry.id` is ignored."""
        values = (
            *(self._chat_id, os.fsencode(entry.path), attributes and codec.encode(attributes)),
            *(patch, entry.item_id, entry.cause.value, entry.before, entry.after, entry.no_copy),
            *(entry.outside_met, f"{entry.outside_before:x}", f"{entry.outside_after:x}"),
            *(entry.target_id, entry.until, entry.added, entry.removed),
            *(int(entry.displaces), int(entry.drops_moved_text)),
        )
        return self._database.execute(_INSERT, values)

    def _select(self, sql: str, *parameters: object) -> list[Entry]:
        return [_entry(row) for row in self._database.rows(sql, parameters)]


@lru_cache(maxsize=1024)
def _stored_path(stored: bytes) -> Path:
    """Cached, because building a Path costs more than fetching its row."""
    return Path(os.fsdecode(stored))


def _entry(row: Any) -> Entry:
    values = list(row)
    values[1], values[3] = _stored_path(row[1]), _CAUSES[row[3]]
    values[8], values[9] = int(row[8], 16), int(row[9], 16)
    values[-2:] = map(bool, row[-2:])
    return Entry._make(values)
