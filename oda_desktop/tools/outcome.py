"""The data that tools hand to the chat: results and questions."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


@dataclass(frozen=True)
class Excerpt:
    """Lines of a file, as the model saw them."""

    first_line: int
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    text: str
    """All that the model is told."""
    detail: str = ""
    """A few words for the card's title, such as "lines 1-80"."""
    excerpt: Excerpt | None = None
    remarks: tuple[str, ...] = ()
    """What the user should know even when the card shows a diff instead of `text`."""


class Permission(StrEnum):
    READ = "read"
    CHANGE = "change"


@dataclass(frozen=True)
class Question:
    permission: Permission
    text: str
    patch: str = ""
    """The exact change, as unified hunks."""
    scope: Path | None = None
    """What Allow for this chat would cover, if it is offered."""


@dataclass(frozen=True)
class Decision:
    allowed: bool
    for_chat: bool = False
    reason: str = ""
