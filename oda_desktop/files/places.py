"""Which places a chat may read and change."""

import re
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import translate
from functools import cache
from pathlib import Path

from oda_desktop.errors import FileError
from oda_desktop.files.paths import is_within

_SECRET_NAMES = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", "_netrc", ".pgpass", ".npmrc", ".pypirc"),
    *(".git-credentials", "credentials", "credentials.json"),
    *("id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.kdbx"),
)
_HARMLESS_ENDINGS = (".example", ".sample", ".template", ".dist", ".pub")


class Mode(StrEnum):
    READ_ONLY = "Read only"
    ASK = "Ask"
    WORKSPACE = "Workspace"
    FULL = "Full"


@dataclass(frozen=True)
class Access:
    """What the user has let one chat do. Every path is a real one."""

    mode: Mode = Mode.WORKSPACE
    extra_folders: tuple[Path, ...] = ()
    readable: tuple[Path, ...] = ()
    """Folders outside the workspace, and files with secrets, allowed for the whole chat."""
    commands: tuple[str, ...] = ()
    """Exact commands that are allowed for the whole chat."""


@dataclass(frozen=True)
class Places:
    folder: Path
    access: Access

    def roots(self) -> list[Path]:
        """The workspace's folders, without those that lie inside another."""
        folders = list(dict.fromkeys((self.folder, *self.access.extra_folders)))
        return [f for f in folders if not any(f != o and is_within(f, o) for o in folders)]

    def in_workspace(self, path: Path) -> bool:
        return any(is_within(path, root) for root in (self.folder, *self.access.extra_folders))

    def why_ask_to_read(self, path: Path, named: Path) -> str | None:
        """None when the real `path`, reached as `named`, may be read without asking."""
        if self.access.mode is Mode.FULL or path in self.access.readable:
            return None
        if (holds_secrets(path) or holds_secrets(named)) and not path.is_dir():
            return "it usually holds secrets"
        if self.in_workspace(path) or any(is_within(path, root) for root in self.access.readable):
            return None
        return "it is outside the workspace"

    def require_changeable(self, path: Path) -> None:
        if self.access.mode is Mode.READ_ONLY:
            raise FileError("this chat is in Read only mode — the user can choose another mode")
        for root in self.roots():
            if is_within(path, root) and not root.is_dir():
                raise FileError(f"the folder {root} has been moved or deleted — tell the user")
        if self.access.mode is not Mode.FULL and not self.in_workspace(path):
            raise FileError(
                f"it is outside the workspace ({self.folder}) — use a path inside the workspace"
            )


def starting_mode(folder: Path) -> Mode:
    """A folder that holds all of a person's files starts in Ask."""
    return Mode.ASK if folder in (Path.home().resolve(), folder.parent) else Mode.WORKSPACE


def holds_secrets(path: Path) -> bool:
    return is_secret_name(path.name)


def is_secret_name(name: str) -> bool:
    name = name.casefold()
    return not name.endswith(_HARMLESS_ENDINGS) and _secret_name().match(name) is not None


@cache
def _secret_name() -> re.Pattern[str]:
    return re.compile("|".join(map(translate, _SECRET_NAMES)))


def in_git_folder(path: Path) -> bool:
    # Windows drops trailing dots and spaces from a name.
    return ".git" in str(path).casefold() and any(
        name.casefold().rstrip(". ") == ".git" for name in path.parts
    )


def require_unprotected(path: Path, data_folder: Path) -> None:
    """The places that no mode and no restore may change."""
    if in_git_folder(path):
        raise FileError("Oda never changes anything inside a .git folder")
    if is_within(path, data_folder):
        raise FileError("it is part of Oda's own data, which steps never change")
