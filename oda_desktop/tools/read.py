"""The `read` tool: a window of a text file, with line numbers, or of a PDF."""

from pydantic import Field

from oda_desktop.errors import FileError
from oda_desktop.files.disk import open_regular
from oda_desktop.files.pdf import is_pdf
from oda_desktop.files.pictures import media_type_of
from oda_desktop.files.scan import scan_lines
from oda_desktop.tools.context import Context, Target
from oda_desktop.tools.outcome import Excerpt, Outcome
from oda_desktop.tools.read_pdf import read_pdf
from oda_desktop.tools.reading import Lines, note_read
from oda_desktop.tools.tool import Arguments, Filled, Omitted, Tool
from oda_desktop.tools.window import FOOTER_BYTES, out_of_range, window_footer

MAX_LINES = 2000
MAX_LINE_CHARS = 2000

_SNIFFED_BYTES = 1024


class ReadArguments(Arguments):
    file_path: Filled
    offset: int = Field(default=1, ge=1)
    limit: int | Omitted = Field(default=None, ge=1)


def read(context: Context, arguments: ReadArguments) -> Outcome:
    target = context.locate(arguments.file_path)
    context.require_readable(target)
    with target.refusing("read"):
        with open_regular(target.path) as file:
            start = file.read(_SNIFFED_BYTES)
        if is_pdf(target.path.name, start):
            return read_pdf(context, target, arguments.offset, arguments.limit)
        if media_type_of(start) and b"\0" in start:
            raise FileError("it is an image, a binary file and not UTF-8 text — use read_image")
        return _read_text(context, target, arguments.offset, arguments.limit or MAX_LINES)


def _read_text(context: Context, target: Target, first: int, limit: int) -> Outcome:
    limit = min(limit, MAX_LINES)
    scan = scan_lines(
        target.path, first, limit, MAX_LINE_CHARS, context.result_bytes, context.cancellation
    )
    if first > max(scan.total, 1):
        raise out_of_range(target, "lines", first, scan.total)

    shown: list[str] = []
    seen: list[Lines] = [(first - 1, first - 1)]
    room = context.result_bytes - FOOTER_BYTES
    for number, line in enumerate(scan.lines, first):
        cut = len(line) > MAX_LINE_CHARS
        if cut:
            line = f"{line[:MAX_LINE_CHARS]}... (line truncated to {MAX_LINE_CHARS} chars)"
        room -= len(f"{number}: {line}\n".encode())
        if room < 0 and shown:
            break
        shown.append(line)
        if cut:
            seen.append((number, number))
        else:
            seen[-1] = (seen[-1][0], number)
    note_read(context.reads, target.path, scan.digest, scan.total, seen)

    last = first + len(shown) - 1
    footer = window_footer("lines", first, last, scan.total, capped=len(shown) < limit)
    body = "".join(f"{number}: {line}\n" for number, line in enumerate(shown, first))
    return Outcome(
        f"{body}\n{footer}" if body else footer,
        detail=f"lines {first}-{last} of {scan.total}" if shown else "empty",
        excerpt=Excerpt(first, tuple(shown)),
        remarks=(footer,),
    )


TOOL = Tool("read", "Read", "file_path", ReadArguments, read)
