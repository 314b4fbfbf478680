"""Listing a folder's files, without those that its ignore files name, in bounded time."""

import os
from contextlib import closing
from pathlib import Path

from oda_desktop.cancellation import Cancellation
from oda_desktop.errors import FileError
from oda_desktop.files.ripgrep import LIST_FILES, ripgrep, saw_everything


def workspace_files(folder: Path, most: int, seconds: float) -> tuple[list[str], bool]:
    """Sorted relative paths with `/` between names, and whether they are all that there are."""
    names: list[str] = []
    try:
        run = ripgrep(folder, LIST_FILES, seconds, Cancellation())
        with closing(run.pieces(b"\0")) as pieces:
            for piece in pieces:
                names += map(os.fsdecode, piece)
                if len(names) > most:
                    break
    except (OSError, FileError):
        return [], False
    return sorted(names[:most]), saw_everything(run)
