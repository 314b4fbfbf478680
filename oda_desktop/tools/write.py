"""The `write` tool: create a text file, or replace the whole of one."""

from typing import Literal

from oda_desktop.files.text import BOM, CRLF, LF, count_lines, usual_ending, with_endings
from oda_desktop.phrases import counted
from oda_desktop.tools.changing import Needs, change_text, require_file_name
from oda_desktop.tools.context import Context
from oda_desktop.tools.outcome import Outcome
from oda_desktop.tools.tool import Arguments, Filled, Omitted, Tool


class WriteArguments(Arguments):
    file_path: Filled
    content: str
    line_endings: Literal["lf", "crlf"] | Omitted = None


def write(context: Context, arguments: WriteArguments) -> Outcome:
    target = context.locate(arguments.file_path)
    context.require_changeable(target)
    require_file_name(target, arguments.file_path)
    content = arguments.content.encode()

    def keeps_crlf(old: bytes | None) -> bool:
        return arguments.line_endings is None and usual_ending(old or b"") == CRLF

    def rewrite(old: bytes | None) -> bytes:
        if arguments.line_endings == "crlf" or keeps_crlf(old):
            return with_endings(content, CRLF)
        return with_endings(content, LF) if arguments.line_endings == "lf" else content

    changed = change_text(context, target, Needs.ALL, rewrite)
    old = changed.before.data
    remarks = list(changed.remarks)
    if old and old.startswith(BOM):
        remarks.append("Kept the file's BOM.")
    if keeps_crlf(old):
        remarks.append("Kept the file's CRLF line endings.")
    wrote = f"Wrote {counted(count_lines(content), 'line')} to {target.shown}."
    verdict = "Created file" if old is None else "Updated file"
    return Outcome("\n".join((wrote, *remarks, verdict)), verdict, remarks=tuple(remarks))


TOOL = Tool("write", "Write", "file_path", WriteArguments, write)
