"""Places that Oda's steps turned from a file into a folder, or back."""

import os
from collections.abc import Set
from pathlib import Path

from oda_desktop.errors import FileError
from oda_desktop.record.log import Log

OTHER_FILES = "its place is now a folder, which holds files that stay"


def is_odas_folder(log: Log, path: Path) -> bool:
    """Whether the place holds a folder in which Oda has changed files."""
    return os.path.isdir(path) and not os.path.islink(path) and bool(log.paths_under(path))


def files_to_clear(log: Log, folder: Path, going: Set[Path]) -> frozenset[Path]:
    """The folder's files. Refused if it holds anything but `going` and the folders of Oda's."""
    known = {parent for path in log.paths_under(folder) for parent in path.parents}
    files, waiting = set(), [folder]
    while waiting:
        for path in waiting.pop().iterdir():
            if path in going:
                files.add(path)
            elif path in known and not path.is_symlink() and path.is_dir():
                waiting.append(path)
            else:
                raise FileError(OTHER_FILES)
    return frozenset(files)


def remove_emptied(folder: Path) -> None:
    """Fails if a file has come into it meanwhile."""
    for inner, _, _ in os.walk(folder, topdown=False):
        os.rmdir(inner)
