"""Reading what a place on the disk holds: content, its hash and its attributes."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from blake3 import blake3

from oda_desktop.errors import FileError
from oda_desktop.store.database import is_open_database

MIB = 1024 * 1024
MAX_EDITED_BYTES = 256 * MIB
# A pipe swapped in after the check must not block the open, nor a link be followed.
_READ_FLAGS = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_NOFOLLOW", 0)


@dataclass(frozen=True)
class Attributes:
    mode: int
    owner: int
    group: int
    extended: dict[str, str]
    """Values are in hexadecimal."""


@dataclass(frozen=True)
class Snapshot:
    """A file as it was read. `data` is None when there was no file."""

    data: bytes | None = None
    digest: str | None = None
    attributes: Attributes | None = None
    other_names: int = 0


def digest_of(data: bytes | memoryview) -> str:
    return blake3(data).hexdigest()


@contextmanager
def open_regular(path: Path) -> Iterator[BinaryIO]:
    """Open a real path for reading, refusing at once whatever is not a regular file."""
    _require_regular(os.lstat(path))
    if is_open_database(path):
        raise FileError("it is Oda's own database, which is in use")
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | _READ_FLAGS)) as file:
        _require_regular(os.fstat(file.fileno()))
        yield file


def take_snapshot(path: Path, max_bytes: int = MAX_EDITED_BYTES) -> Snapshot:
    try:
        with open_regular(path) as file:
            status = os.fstat(file.fileno())
            if status.st_size > max_bytes:
                raise FileError(f"it is larger than the {max_bytes // MIB} MiB that Oda changes")
            data = file.read()
            attributes = Attributes(
                stat.S_IMODE(status.st_mode),
                status.st_uid,
                status.st_gid,
                extended_attributes(file.fileno()),
            )
    except (FileNotFoundError, NotADirectoryError):
        return Snapshot()
    return Snapshot(data, digest_of(data), attributes, status.st_nlink - 1)


def current_digest(path: Path) -> str | None:
    """The hash of a file of any size, or None if it is absent."""
    hasher = blake3()
    try:
        with open_regular(path) as file:
            for piece in _pieces(file):
                hasher.update(piece)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return hasher.hexdigest()


def still_holds(path: Path, data: bytes | None) -> bool:
    """Also notices a save that comes while a large file is being compared."""
    if data is None:
        return current_digest(path) is None
    try:
        with open_regular(path) as file:
            opened, position = os.fstat(file.fileno()), 0
            for piece in _pieces(file):
                if not data.startswith(piece, position):
                    return False
                position += len(piece)
            return position == len(data) and signature(os.lstat(path)) == signature(opened)
    except (FileNotFoundError, NotADirectoryError):
        return False


def signature(status: os.stat_result) -> tuple[int, int, int]:
    """What a save changes."""
    return status.st_ino, status.st_size, status.st_mtime_ns


def extended_attributes(descriptor: int) -> dict[str, str]:
    if sys.platform == "linux":
        with suppress(OSError):  # Not every file system has them.
            return {name: os.getxattr(descriptor, name).hex() for name in os.listxattr(descriptor)}
    return {}


def _pieces(file: BinaryIO) -> Iterator[bytes]:
    return iter(partial(file.read, MIB // 4), b"")


def _require_regular(status: os.stat_result) -> None:
    if stat.S_ISDIR(status.st_mode):
        raise FileError("it is a folder, not a file")
    if stat.S_ISLNK(status.st_mode):
        raise FileError("it is a symbolic link")
    if not stat.S_ISREG(status.st_mode):
        raise FileError("it is a pipe, socket or device, not a regular file")
