"""The `glob` tool: files by name, newest first."""

import heapq
import os
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from pydantic import Field

from oda_desktop.files.ripgrep import LIST_FILES
from oda_desktop.phrases import counted
from oda_desktop.tools.context import Context
from oda_desktop.tools.outcome import Hit, Outcome
from oda_desktop.tools.searching import MAX_PATTERN_CHARS, NamePattern, Search, full_path
from oda_desktop.tools.tool import Arguments, Filled, Omitted, Tool

MAX_PATHS = 100


class GlobArguments(Arguments):
    pattern: Filled = Field(max_length=MAX_PATTERN_CHARS)
    path: str | Omitted = None


def glob(context: Context, arguments: GlobArguments) -> Outcome:
    search = Search(context, arguments.path)
    start = os.path.join(search.folders[0], "")
    text = arguments.pattern
    pattern = NamePattern(f"./{text.removeprefix(start)}" if text.startswith(start) else text)
    found = list(_dated_matches(search, pattern))
    if not found:
        pattern.explain_no_match()
    hits = tuple(Hit(Path(path)) for _, path in heapq.nsmallest(MAX_PATHS, found))
    notes = search.notes(bool(found))
    if len(found) > MAX_PATHS:
        notes.append(
            f"(Capped: showing the newest {MAX_PATHS} of {len(found)} files. "
            "Narrow the pattern or the path to see the rest.)"
        )
    lines = [search.shown(hit.path) for hit in hits] or ["No files found"]
    return Outcome(
        "\n".join((*lines, *notes)), counted(len(found), "file"), remarks=tuple(notes), hits=hits
    )


def _dated_matches(search: Search, pattern: NamePattern) -> Iterator[tuple[int, str]]:
    """Paths, each after a key that sorts the newest first."""
    for folder in search.folders:
        with closing(search.output(folder, [*LIST_FILES, *pattern.narrowing()], b"\0")) as names:
            for name in (os.fsdecode(raw)[2:] for raw in names):
                if pattern.matches(name) and search.may_show(path := full_path(folder, name)):
                    with suppress(OSError):  # It may be gone by now.
                        yield -os.lstat(path).st_mtime_ns, path


TOOL = Tool("glob", "Find files", "pattern", GlobArguments, glob)
