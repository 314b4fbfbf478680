"""The turn loop: ask the model, run its calls in order, and repeat until it has none."""

import platform
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import resources
from string import Template

from oda_desktop.cancellation import Cancelled
from oda_desktop.chat.events import TextStreamed, Waiting
from oda_desktop.chat.history import messages_from
from oda_desktop.chat.items import Notice, Reply, Status, Step
from oda_desktop.chat.steps import Conversation
from oda_desktop.chat.transcript import Transcript
from oda_desktop.errors import OdaError, StoreError
from oda_desktop.models.protocol import AssistantMessage, Model, ModelError, Request
from oda_desktop.phrases import encodable

_SAME_FAILURES = 3
_SAVE_SECONDS = 0.5
RETRY_SECONDS = (1.0, 2.0, 4.0, 8.0, 16.0)
_LONGEST_RETRY_AFTER = 300


@dataclass(frozen=True)
class TurnResult:
    text: str = ""
    """The model's last answer."""
    error: str | None = None
    stopped: bool = False

    @property
    def ok(self) -> bool:
        return self.error is None and not self.stopped


def run_turn(conversation: Conversation, model: Model) -> TurnResult:
    try:
        return TurnResult(_converse(conversation, model))
    except Cancelled:
        result, notice = TurnResult(stopped=True), Notice("Stopped.", is_error=False)
    except OdaError as error:
        result, notice = TurnResult(error=str(error)), Notice(encodable(str(error)))
    with suppress(StoreError):
        conversation.transcript.add(notice)
    return result


def _converse(conversation: Conversation, model: Model) -> str:
    transcript, folder = conversation.transcript, conversation.state.folder
    template = resources.files("oda_desktop.resources").joinpath("system_prompt.md")
    instructions = Template(template.read_text("utf-8")).substitute(
        folder=encodable(str(folder)), system=platform.system()
    )
    tools = conversation.toolbox.descriptions()
    items = transcript.items()
    failures: Counter[tuple[str, str, str]] = Counter()
    while True:
        request = Request(instructions, messages_from(items, folder), tools)
        reply = _reply_with_retries(conversation, model, request)
        if not reply.calls:
            if reply.cut_short:
                raise ModelError("The reply was cut short: the model reached its limit of output.")
            if not reply.text.strip():
                raise ModelError("The model sent an empty reply.")
            return reply.text
        steps = [
            conversation.begin(call, Status.WAITING, joins_previous=bool(number or reply.text))
            for number, call in enumerate(reply.calls)
        ]
        for step in steps:
            _watch_for_a_loop(conversation.run(step), failures)
        items += transcript.items(after=items[-1].id)


def _watch_for_a_loop(step: Step, failures: Counter[tuple[str, str, str]]) -> None:
    """Only a change to a file counts as progress: reading and failing in turn is a loop too."""
    if step.line_counts:
        failures.clear()
    elif not step.ok:
        failures[key := (step.tool, step.arguments, step.text)] += 1
        if failures[key] == _SAME_FAILURES:
            raise OdaError(
                f"Oda stopped this turn because the model repeated the same failing {step.tool} "
                f"call {_SAME_FAILURES} times. Rephrase the request, or try another model."
            )


def _reply_with_retries(
    conversation: Conversation, model: Model, request: Request
) -> AssistantMessage:
    """No step has run when a request fails, so repeating it repeats no step."""
    transcript, cancellation = conversation.transcript, conversation.cancellation
    pauses = list(RETRY_SECONDS)
    while True:
        cancellation.check()
        transcript.emit(Waiting(f"Waiting for {model.name}…"))
        stream = _Stream(transcript)
        try:
            reply = model.reply(request, stream.take, cancellation)
            stream.take(reply.text if stream.reply is None else "")
            return reply
        except ModelError as error:
            # Text that the user has seen is kept, and not said a second time.
            if stream.reply or not error.passing or not pauses:
                raise
            pause = max(pauses.pop(0), error.retry_after or 0)
            if pause > _LONGEST_RETRY_AFTER:
                raise ModelError(f"{error} It asks to wait {pause / 60:.0f} minutes.") from error
            transcript.emit(Waiting(f"{error} Trying again in {pause:.0f} s…"))
            cancellation.sleep(pause)
        finally:
            stream.close()


class _Stream:
    """A reply as it arrives. It is stored as it goes, so that a crash keeps the text so far."""

    def __init__(self, transcript: Transcript) -> None:
        self.reply: Reply | None = None
        self._transcript = transcript
        self._pieces: list[str] = []
        self._saved_at = 0.0

    def take(self, text: str) -> None:
        if not text:
            return
        if self.reply is None:
            self.reply = self._transcript.add(Reply("", streaming=True))
        self._pieces.append(text := encodable(text))
        self._transcript.emit(TextStreamed(self.reply.id, text))
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self._transcript.save(replace(self.reply, text="".join(self._pieces)))
            self._saved_at = time.monotonic()

    def close(self) -> None:
        if self.reply:
            self._transcript.update(
                replace(self.reply, text="".join(self._pieces), streaming=False)
            )
