"""The `grep` tool: lines that match a regular expression."""

import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from pydantic import Field

from oda_desktop.phrases import counted, encodable
from oda_desktop.tools.context import Context
from oda_desktop.tools.outcome import Hit, Outcome
from oda_desktop.tools.searching import MAX_PATTERN_CHARS, NamePattern, Search, full_path
from oda_desktop.tools.tool import Arguments, Filled, Omitted, Tool

MAX_LINES = 250
MAX_LINE_CHARS = 400

_NOTES_BYTES = 300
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
