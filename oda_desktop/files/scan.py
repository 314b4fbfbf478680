"""Reading a stretch of lines from a text file of any size, in bounded memory."""

import os
from dataclasses import dataclass
from pathlib import Path

from blake3 import blake3

from oda_desktop.cancellation import Cancellation
from oda_desktop.files.disk import MAX_EDITED_BYTES, MIB, open_regular
from oda_desktop.files.text import BOM, LF, TextCheck, without_ending

_PIECE_BYTES = MIB // 4


@dataclass(frozen=True)
class Scan:
    lines: list[str]
    """Without BOM or endings. A line past `line_chars` is cut one character after it."""
    total: int
    digest: str
    """Empty for a file too large to edit, where nothing would compare it."""


def scan_lines(
    path: Path, first: int, count: int, line_chars: int, chars: int, cancellation: Cancellation
) -> Scan:
    """Up to `count` lines from line `first`, stopping once they hold more than `chars`."""
    check, hasher = TextCheck(), blake3()
    collector = _Collector(count, line_chars, chars)
    ended, unended, at_start = 0, False, True
    with open_regular(path) as file:
        editable = os.fstat(file.fileno()).st_size <= MAX_EDITED_BYTES
        while piece := file.read(_PIECE_BYTES):
            cancellation.check()
            check.feed(piece, last=False)
            if editable:
                hasher.update(piece)
            if at_start:
                piece, at_start = piece.removeprefix(BOM), False
            endings = piece.count(LF)
            skipped = max(0, first - 1 - ended)
            if skipped <= endings and collector.wants_more():
                collector.feed(piece.split(LF, skipped)[-1])
            ended += endings
            unended = bool(piece) and not piece.endswith(LF)
    check.feed(b"", last=True)
    return Scan(collector.finish(), ended + unended, hasher.hexdigest() if editable else "")


class _Collector:
    def __init__(self, count: int, line_chars: int, chars: int) -> None:
        self._count, self._line_chars, self._chars_left = count, line_chars, chars
        # A character has four bytes at most, and the ending two.
        self._line_bytes = 4 * (line_chars + 2)
        self._lines: list[str] = []
        self._line = b""

    def wants_more(self) -> bool:
        return len(self._lines) < self._count and self._chars_left >= 0

    def feed(self, piece: bytes) -> None:
        start = 0
        while start < len(piece) and self.wants_more():
            found = piece.find(LF, start)
            end = found + 1 if found >= 0 else len(piece)
            self._line += piece[start : min(end, start + self._line_bytes - len(self._line))]
            if found >= 0:
                self._end_line()
            start = end

    def finish(self) -> list[str]:
        if self._line:
            self._end_line()
        return self._lines

    def _end_line(self) -> None:
        # The whole file is checked as UTF-8; only a character split by the cut is ignored.
        line = without_ending(self._line).decode("utf-8", "ignore")[: self._line_chars + 1]
        self._lines.append(line)
        self._chars_left -= len(line) + 1
        self._line = b""
