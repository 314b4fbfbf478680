"""Replacing or deleting one file in a single durable step."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from oda_desktop.errors import FileError
from oda_desktop.files.disk import BINARY, Attributes, current_digest, extended_attributes

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY


@dataclass(frozen=True)
class Replacement:
    """Its names are fixed before anything is written, so that a crash can be cleaned up."""

    path: Path
    temporary: str
    new_folder: Path | None
    """The topmost folder that has to be made."""

    @classmethod
    def of(cls, path: Path) -> "Replacement":
        parent = folder = os.path.dirname(path)
        new_folder = None
        while not os.path.isdir(folder):
            above, name = os.path.split(folder)
            if os.path.lexists(folder):
                raise FileError(f'"{name}" in its path is a file, not a folder')
            if folder == above:
                raise FileError("its drive is not there")
            new_folder, folder = Path(folder), above
        return cls(path, os.path.join(parent, f".oda-{os.urandom(6).hex()}.tmp"), new_folder)

    def stage(self, data: bytes, attributes: Attributes | None) -> int:
        """Write the temporary file. Returns its descriptor, for the caller to sync and close."""
        for folder in reversed(self._new_folders()):
            folder.mkdir(exist_ok=True)
        # Private until it has the old file's own mode.
        descriptor = os.open(self.temporary, _NEW_FILE, 0o600 if attributes else 0o666)
        try:
            unwritten = memoryview(data)
            while unwritten:
                unwritten = unwritten[os.write(descriptor, unwritten) :]
            if attributes:
                _give_attributes(descriptor, attributes)
        except BaseException:
            os.close(descriptor)
            raise
        return descriptor

    def folders(self) -> list[str]:
        """The folders whose listings change."""
        return [*map(str, self._new_folders()), os.path.dirname(self.new_folder or self.path)]

    def never_happened(self, before: str | None) -> bool:
        """After a crash, given the file's earlier hash."""
        try:
            return os.path.lexists(self.temporary) or current_digest(self.path) == before
        except (OSError, FileError):
            return False  # In doubt the entry stays: at worst the file counts as changed outside.

    def discard(self) -> None:
        """Remove whatever `stage` made."""
        with suppress(OSError):
            os.unlink(self.temporary)
        for folder in self._new_folders():
            with suppress(OSError):
                folder.rmdir()

    def _new_folders(self) -> list[Path]:
        """Innermost first."""
        if self.new_folder is None:
            return []
        return list(self.path.parents[: len(self.path.parts) - len(self.new_folder.parts)])


def sync_folder(folder: str) -> None:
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
