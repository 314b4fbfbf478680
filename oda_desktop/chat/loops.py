"""Noticing that a turn goes round in circles."""

from collections import Counter
from collections.abc import Sequence

from oda_desktop.chat.items import Step
from oda_desktop.errors import OdaError
from oda_desktop.record.log import Log

_SAME_FAILURES = 3
_SAME_RESULTS = 10
_SUMMARIES = 5


class LoopWatch:
    """Only a change to a file is progress: reading and failing by turns is a loop too."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._position = log.position()
        self._seen: Counter[tuple[str, str, str]] = Counter()
        self._summaries = 0

    def note_reply(self, steps: Sequence[Step]) -> None:
        """A call counts once a reply, since the model has not seen its result before the next."""
        before, self._position = self._position, self._log.position()
        if self._position != before or any(step.command and step.command.changed for step in steps):
            self._seen.clear()
            self._summaries = 0
            return
        for key, step in {(s.tool, s.arguments, s.text): s for s in steps}.items():
            self._seen[key] += 1
            most, call = (_SAME_RESULTS, "call") if step.ok else (_SAME_FAILURES, "failing call")
            if self._seen[key] == most:
                raise OdaError(
                    f"Oda stopped this turn because the model repeated the same {call} "
                    f"({step.title}) {most} times. Rephrase, or try another model."
                )

    def note_summary(self) -> None:
        self._summaries += 1
        if self._summaries > _SUMMARIES:
            raise OdaError(
                "Oda stopped this turn because the model's context keeps filling up before any "
                "file is changed. Ask for a smaller part, or use a model with a larger context."
            )
