"""The `grep` tool: lines that match a regular expression."""

import codecs
import math
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from pydantic import Field

from oda_desktop.errors import FileError
from oda_desktop.files.disk import MIB, open_regular
from oda_desktop.files.paths import is_within, shown_path
from oda_desktop.files.text import without_ending
from oda_desktop.phrases import counted, encodable
from oda_desktop.tools.context import Context
from oda_desktop.tools.outcome import Hit, Outcome
from oda_desktop.tools.searching import MAX_PATTERN_CHARS, NamePattern, Search, full_path
from oda_desktop.tools.tool import Arguments, Filled, Omitted, Tool

MAX_LINES = 250
MAX_LINE_CHARS = 400

_NOTES_BYTES = 300
_CONTEXT_BYTES = 100
_CUT_START, _CUT_END = "[... omitted start of long line] ", " [... omitted end of long line]"
# Asked for columns, ripgrep holds all of a line's matches in memory.
_LARGEST_WITH_COLUMNS = 16 * MIB
_FILES_A_RUN = 64
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_FORMAT = (
    *("--with-filename", "--line-number", "--no-heading", "--color=never", "--crlf"),
    *(f"--max-columns={MAX_LINE_CHARS}", "--max-columns-preview", f"--max-count={MAX_LINES + 1}"),
)


class GrepArguments(Arguments):
    pattern: Filled = Field(max_length=MAX_PATTERN_CHARS)
    path: str | Omitted = None
    include: str | Omitted = Field(default=None, max_length=MAX_PATTERN_CHARS)


def grep(context: Context, arguments: GrepArguments) -> Outcome:
    include = NamePattern(arguments.include) if arguments.include else None
    search = Search(context, arguments.path)
    with closing(_hits(search, arguments.pattern, include)) as matching:
        found = sorted(islice(matching, MAX_LINES + 1), key=lambda hit: (hit.path, hit.line))
    if include and not found:
        include.explain_no_match()
    found = _around_matches(search, arguments.pattern, found)

    lines: list[str] = []
    room = context.result_bytes - _NOTES_BYTES
    for hit in found[:MAX_LINES]:
        line = encodable(f"{search.shown(hit.path)}:{hit.line}: {hit.text}")
        room -= len(line.encode()) + 1
        if room < 0:
            break
        lines.append(line)
    notes, detail = search.notes(bool(found)), counted(len(lines), "line")
    if len(lines) < len(found):
        detail = f"more than {detail}"
        notes.append(
            f"(Capped at {len(lines)} matching lines. "
            "Narrow the pattern, the path or include to see the rest.)"
        )
    text = "\n".join((*(lines or ["No matches found"]), *notes))
    return Outcome(text, detail, remarks=tuple(notes), hits=tuple(found[: len(lines)]))


def _hits(search: Search, pattern: str, include: NamePattern | None) -> Generator[Hit, None, None]:
    arguments = [*_FORMAT, *(include.narrowing() if include else ())]
    if search.file:
        arguments.append("--text")  # Or a binary file's matches would go unreported.
    # As one word after `=`, a pattern that starts with `=` would lose it in older versions.
    arguments += ["--regexp", pattern]
    for folder in search.folders:
        last_name, path = None, None
        with closing(search.output(folder, arguments, b"\n")) as lines:
            for raw_name, rest in _records(lines):
                if raw_name != last_name:
                    last_name, name = raw_name, os.fsdecode(raw_name)[2:]
                    full = full_path(folder, name)
                    wanted = (not include or include.matches(name)) and search.may_show(full)
                    path = Path(full) if wanted else None
                if path:
                    number, _, text = rest.removesuffix(b"\r").partition(b":")
                    yield Hit(path, int(number), _printable(text))


def _around_matches(search: Search, pattern: str, hits: list[Hit]) -> list[Hit]:
    """ripgrep shows the start of a long line, wherever in it the match is."""
    cut = {(hit.path, hit.line): hit.text for hit in hits if hit.text.endswith(_CUT_END)}
    paths = [path for path in {path for path, _ in cut} if _size(path) <= _LARGEST_WITH_COLUMNS]
    arguments = [*_FORMAT, "--text", "--column", "--byte-offset", "--regexp", pattern]
    for folder in search.folders:
        names = [shown_path(path, folder) for path in paths if is_within(path, folder)]
        for start in range(0, len(names), _FILES_A_RUN):
            lines = search.output(folder, arguments, b"\n", names[start : start + _FILES_A_RUN])
            for name, rest in _records(lines):
                line, column, offset = map(int, rest.split(b":", 3)[:3])
                place = folder / os.fsdecode(name), line
                if place in cut and column > MAX_LINE_CHARS - _CONTEXT_BYTES:
                    cut[place] = _part_at(place[0], offset + column - _CONTEXT_BYTES) or cut[place]
    return [replace(hit, text=cut.get((hit.path, hit.line), hit.text)) for hit in hits]


def _size(path: Path) -> float:
    try:
        return path.stat().st_size
    except OSError:
        return math.inf


def _part_at(path: Path, offset: int) -> str | None:
    with suppress(OSError, FileError), open_regular(path) as file:
        # The offsets in a UTF-16 file are those of its text as UTF-8.
        if file.read(2) not in _UTF_16_MARKS:
            file.seek(offset)
            part = file.readline(MAX_LINE_CHARS)
            goes_on = not part.endswith(b"\n") and file.read(1) not in b"\r\n"
            text = without_ending(part).decode("utf-8", "ignore").replace("\0", "\ufffd")
            return _CUT_START + text + _CUT_END * goes_on
    return None


def _records(lines: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
    """A line without a NUL is a notice, or the start of a name that holds a line break."""
    start = b""
    for line in lines:
        name, nul, rest = (line if line.startswith(b"./") else start + line).partition(b"\0")
        start = b"" if nul else name + b"\n"
        if nul and rest[:1].isdigit():
            yield name, rest


def _printable(text: bytes) -> str:
    return text.decode("utf-8", "replace").replace("\0", "\ufffd").removeprefix("\ufeff")


TOOL = Tool("grep", "Search", "pattern", GrepArguments, grep)
