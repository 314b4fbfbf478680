"""What Oda asks of a model, in its own terms."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from oda_desktop.cancellation import Cancellation
from oda_desktop.errors import OdaError

if TYPE_CHECKING:
    from oda_desktop.tools.toolbox import ToolDescription


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str
    """JSON as the model wrote it, which may be broken."""
    id: str = ""


@dataclass(frozen=True)
class UserMessage:
    text: str


@dataclass(frozen=True)
class AssistantMessage:
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    cut_short: bool = False
    """The model reached its limit of output."""


@dataclass(frozen=True)
class ToolResult:
    call: ToolCall
    text: str


Message = UserMessage | AssistantMessage | ToolResult


@dataclass(frozen=True)
class Request:
    instructions: str
    messages: Sequence[Message]
    tools: Sequence[ToolDescription]


class ModelError(OdaError):
    """The model gave no whole reply."""

    def __init__(self, message: str, *, passing: bool = False, retry_after: float | None = None):
        super().__init__(message)
        self.passing = passing
        """Whether the same request may well work later."""
        self.retry_after = retry_after


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def reply(
        self, request: Request, on_text: Callable[[str], None], cancellation: Cancellation
    ) -> AssistantMessage:
        """Blocks until the reply is whole. Raises ModelError or Cancelled."""
