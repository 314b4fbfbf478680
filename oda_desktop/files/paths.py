"""One spelling for each file: its real path."""

import os
import unicodedata
from pathlib import Path

from oda_desktop.errors import OdaError


def real_path(path: str | Path) -> Path:
    """Links resolved, and each name as the disk spells it, even where it ignores case."""
    resolved = Path(os.path.realpath(path))
    folder = resolved.anchor
    for name in resolved.parts[1:]:
        folder += _stored_name(folder, name) + os.sep
    return Path(folder)


def existing_folder(folder: str | Path) -> Path:
    """The real path of a folder that the user chose."""
    if not os.fspath(folder):
        raise OdaError("Choose a folder for Oda to work in.")
    path = os.path.expanduser(folder)
    if not os.path.isdir(path):
        raise OdaError(f"There is no folder at {folder}.")
    return real_path(path)


def resolves_to_itself(path: Path) -> bool:
    return os.path.realpath(path) == os.fspath(path)


def is_within(path: Path, folder: Path) -> bool:
    return path.parts[: len(folder.parts)] == folder.parts


def shown_path(path: Path, folder: Path) -> str:
    """Relative inside `folder`, full elsewhere."""
    if is_within(path, folder):
        return "/".join(path.parts[len(folder.parts) :]) or "."
    return str(path)


def _stored_name(folder: str, name: str) -> str:
    """`folder` ends with a separator."""
    # Listing a folder is costly, so it is done only when another spelling answers too.
    spellings = {name.swapcase()}
    if not name.isascii():
        spellings |= {unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)}
    if not any(os.access(folder + other, os.F_OK) for other in spellings - {name}):
        return name
    try:
        listed = os.listdir(folder)
    except OSError:
        return name
    if name in listed or not os.path.lexists(folder + name):
        return name
    return next((other for other in listed if _folded(other) == _folded(name)), name)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
