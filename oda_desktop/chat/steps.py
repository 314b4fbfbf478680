"""Running a tool call as a step: the one place where a refusal becomes a result."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from oda_desktop.cancellation import Cancellation, Cancelled
from oda_desktop.chat.items import Status, Step
from oda_desktop.chat.state import ChatState
from oda_desktop.chat.transcript import Transcript
from oda_desktop.errors import OdaError, StoreError
from oda_desktop.files.places import Places
from oda_desktop.models.protocol import ToolCall
from oda_desktop.phrases import encodable
from oda_desktop.tools.context import Context
from oda_desktop.tools.outcome import Decision, Question
from oda_desktop.tools.reading import Reading
from oda_desktop.tools.toolbox import Toolbox

Approver = Callable[[Step, Cancellation], Decision]
"""Answers `step.question`. It may block, and must raise Cancelled on Stop."""

_log = logging.getLogger(__name__)


@dataclass
class _StepReads:
    """Holds a step's readings until its result is stored."""

    transcript: Transcript
    new: dict[Path, Reading] = field(default_factory=dict)

    def get(self, path: Path) -> Reading | None:
        return self.new.get(path) or self.transcript.reading(path)

    def put(self, path: Path, reading: Reading) -> None:
        self.new[path] = reading


@dataclass(frozen=True)
class Conversation:
    """A transcript with all that its steps need."""

    state: ChatState
    transcript: Transcript
    cancellation: Cancellation
    approver: Approver | None = None
    toolbox: Toolbox = field(default_factory=Toolbox)

    def begin(self, call: ToolCall, status: Status, *, joins_previous: bool = False) -> Step:
        title, subject = self.toolbox.heading(call.name, call.arguments, self.state.folder)
        step = Step(call.name, call.arguments, title, subject, status, joins_previous)
        return self.transcript.add(step)

    def run(self, step: Step) -> Step:
        self.cancellation.check()
        if step.status is not Status.RUNNING:
            step = self.transcript.update(replace(step, status=Status.RUNNING))
        reads = _StepReads(self.transcript)
        context = Context(
            step.id,
            Places(self.state.folder, self.state.access()),
            self.state.record,
            reads,
            self.cancellation,
            ask=(lambda question: self._ask(step, question)) if self.approver else None,
        )
        try:
            outcome = self.toolbox.run(context, step.tool, step.arguments)
        except Cancelled:
            raise
        except OdaError as refusal:
            step = replace(step, status=Status.REFUSED, text=encodable(str(refusal)))
        except Exception as error:
            _log.exception("The %s tool failed", step.tool)
            text = f"The step failed with an unexpected {type(error).__name__} inside Oda."
            step = replace(step, status=Status.REFUSED, text=text)
        else:
            step = replace(
                step,
                status=Status.DONE,
                text=encodable(outcome.text),
                detail=outcome.detail,
                excerpt=outcome.excerpt,
                remarks=outcome.remarks,
            )
        step = replace(step, line_counts=self.state.line_counts(step.id))
        # The result is true whether or not a full disk lets it be stored.
        with suppress(StoreError):
            self.transcript.finish_step(step, reads.new)
        return step

    def _ask(self, step: Step, question: Question) -> Decision:
        assert self.approver is not None
        asking = self.transcript.update(replace(step, status=Status.ASKING, question=question))
        decision = self.approver(asking, self.cancellation)
        self.transcript.update(step)
        if decision.allowed and decision.for_chat and question.scope:
            with self.state.database.transaction():
                access = self.state.access()
                self.state.set_access(replace(access, readable=(*access.readable, question.scope)))
        return decision
