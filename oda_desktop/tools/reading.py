"""What the model has seen of a file, which decides whether it may change the file blind."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from oda_desktop.files.diff import Edit

Lines = tuple[int, int]
"""A first line, counted from 0, and the line after the last."""

_LISTED_RANGES = 8


@dataclass(frozen=True)
class Reading:
    digest: str
    unread: tuple[Lines, ...] = ()

    def having_seen(self, seen: Iterable[Lines]) -> "Reading":
        unread = list(self.unread)
        for first, after in seen:
            if first == after:
                continue
            parts = [
                part
                for start, end in unread
                for part in ((start, min(end, first)), (max(start, after), end))
            ]
            unread = [(start, end) for start, end in parts if start < end]
        return Reading(self.digest, tuple(unread))

    def after_edits(self, edits: list[Edit], digest: str) -> "Reading":
        """Unread lines move with the edits; a rewritten line that was unread stays so."""
        moved = [
            (_moved(start, edits, False), _moved(end, edits, True)) for start, end in self.unread
        ]
        return Reading(digest, tuple((start, end) for start, end in moved if start < end))

    def describe_unread(self) -> str:
        listed = [
            str(end) if end == start + 1 else f"{start + 1}-{end}"
            for start, end in self.unread[:_LISTED_RANGES]
        ]
        single = len(listed) == 1 and "-" not in listed[0]
        more = " and more" if len(self.unread) > _LISTED_RANGES else ""
        return f"{'line' if single else 'lines'} {', '.join(listed)}{more}"


def _moved(line: int, edits: list[Edit], is_end: bool) -> int:
    shift = 0
    for edit in edits:
        if edit.start > line or (edit.start == line and (is_end or edit.end > line)):
            break
        if edit.end > line:
            return edit.start + shift + (len(edit.lines) if is_end else 0)
        shift += len(edit.lines) - (edit.end - edit.start)
    return line + shift


class Reads(Protocol):
    """The readings of one conversation."""

    def get(self, path: Path) -> Reading | None: ...

    def put(self, path: Path, reading: Reading) -> None: ...


def note_read(reads: Reads, path: Path, digest: str, total: int, seen: Iterable[Lines]) -> None:
    reading = reads.get(path)
    if reading is None or reading.digest != digest:
        reading = Reading(digest, ((0, total),) if total else ())
    reads.put(path, reading.having_seen(seen))
