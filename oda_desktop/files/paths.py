"""One spelling for each file: its real path."""

import os
import sys
import unicodedata
from pathlib import Path

from oda_desktop.errors import OdaError


def real_path(path: str | Path) -> Path:
    """Links resolved, and each name as the disk spells it, even where it ignores case."""
    resolved = Path(os.path.realpath(path))
    folder = resolved.anchor
    for name in resolved.parts[1:]:
        folder += _stored_name(folder, name) + os.sep
    return resolved if folder[:-1] == str(resolved) else Path(folder)


def existing_folder(folder: str | Path) -> Path:
    """The real path of a folder that the user chose."""
    if not os.fspath(folder):
        raise OdaError("Choose a folder for Oda to work in.")
    path = os.path.expanduser(folder)
    if not os.path.isdir(path):
        raise OdaError(f"There is no folder at {folder}.")
    return real_path(path)


def resolves_to_itself(path: Path) -> bool:
    """Whether a path that was once real still is."""
    name = os.fspath(path)
    if sys.platform == "win32":  # Junctions and mapped drives lead elsewhere too.
        return os.path.realpath(name) == name
    return os.path.abspath(name) == name and not _has_link(name)


def is_within(path: Path, folder: Path) -> bool:
    names = folder.parts
    return path.parts[: len(names)] == names


def shown_path(path: Path, folder: Path) -> str:
    """Relative inside `folder`, full elsewhere."""
    if is_within(path, folder):
        return "/".join(path.parts[len(folder.parts) :]) or "."
    return str(path)


def _has_link(name: str) -> bool:
    """A third of the cost of `realpath`, and a restore asks three times for each file."""
    while name:
        if os.path.islink(name):
            return True
        name = name.rpartition(os.sep)[0]
    return False


def _stored_name(folder: str, name: str) -> str:
    """`folder` ends with a separator."""
    # Listing a folder is costly, so it is done only when another spelling answers too.
    spellings = [name.swapcase()]
    if not name.isascii():
        spellings += unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)
    for other in spellings:
        if other != name and os.access(folder + other, os.F_OK):
            return _listed_name(folder, name)
    return name


def _listed_name(folder: str, name: str) -> str:
    try:
        listed = os.listdir(folder)
    except OSError:
        return name
    if name in listed or not os.path.lexists(folder + name):
        return name
    return next((other for other in listed if _folded(other) == _folded(name)), name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
