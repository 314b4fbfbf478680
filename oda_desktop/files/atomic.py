"""Replacing or deleting one file in a single durable step."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from oda_desktop.errors import FileError
from oda_desktop.files.disk import Attributes, extended_attributes


@dataclass(frozen=True)
class Replacement:
    """Its names are fixed before anything is written, so that a crash can be cleaned up."""

    path: Path
    temporary: Path
    new_folder: Path | None
    """The topmost folder that has to be made."""

    @classmethod
    def of(cls, path: Path) -> "Replacement":
        new_folder, folder = None, path.parent
        while not os.path.isdir(folder):
            if os.path.lexists(folder):
                raise FileError(f'"{folder.name}" in its path is a file, not a folder')
            if folder == folder.parent:
                raise FileError("its drive is not there")
            new_folder, folder = folder, folder.parent
        return cls(path, path.with_name(f".oda-{os.urandom(6).hex()}.tmp"), new_folder)

    @contextmanager
    def staged(self, data: bytes, attributes: Attributes | None) -> Iterator[int]:
        """Write the temporary file, and yield its descriptor for the caller to sync."""
        for folder in reversed(self._new_folders()):
            folder.mkdir(exist_ok=True)
        # Private until it has the old file's own mode.
        mode = 0o600 if attributes else 0o666
        with open(self.temporary, "xb", opener=partial(os.open, mode=mode)) as file:
            file.write(data)
            file.flush()
            if attributes:
                _give_attributes(file.fileno(), attributes)
            yield file.fileno()

    def folders(self) -> list[Path]:
        """The folders whose listings change."""
        return [*self._new_folders(), (self.new_folder or self.path).parent]

    def discard(self) -> None:
        """Remove whatever `staged` made."""
        with suppress(OSError):
            self.temporary.unlink()
        for folder in self._new_folders():
            with suppress(OSError):
                folder.rmdir()

    def _new_folders(self) -> list[Path]:
        """Innermost first."""
        if self.new_folder is None:
            return []
        return list(self.path.parents[: len(self.path.parts) - len(self.new_folder.parts)])


def sync_folder(folder: Path) -> None:
    # The rename has happened by now, and some file systems cannot sync a folder.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _give_attributes(descriptor: int, attributes: Attributes) -> None:
    if sys.platform == "win32":
        return
    status = os.fstat(descriptor)
    if (status.st_uid, status.st_gid) != (attributes.owner, attributes.group):
        try:
            os.fchown(descriptor, attributes.owner, attributes.group)
        except PermissionError:
            raise FileError(
                "it belongs to another user or group, and replacing it would change its owner"
            ) from None
    if sys.platform == "linux":
        inherited = extended_attributes(descriptor)
        if "system.posix_acl_access" in inherited.keys() - attributes.extended.keys():
            os.removexattr(descriptor, "system.posix_acl_access")
        for name, value in attributes.extended.items():
            if inherited.get(name) != value:
                os.setxattr(descriptor, name, bytes.fromhex(value))
    # Last, because a change of owner clears the set-id bits.
    os.fchmod(descriptor, attributes.mode)
