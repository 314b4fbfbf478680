"""`oda run`: one turn, drawn in a terminal."""

import re
import signal
import sys
import threading
from pathlib import Path

from oda_desktop.cancellation import Cancellation, Cancelled
from oda_desktop.chat.chat import Chat
from oda_desktop.chat.events import Event, ItemAdded, ItemChanged, TextStreamed, Waiting
from oda_desktop.chat.items import Notice, Reply, Step, Summary
from oda_desktop.files.paths import shown_path
from oda_desktop.models.protocol import Model
from oda_desktop.phrases import counted, encodable, line_counts
from oda_desktop.tools.outcome import Decision, Question

# Text from files and models must not steer the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STOPPED = 130


def run(chat: Chat, prompt: str, model: Model) -> int:
    """Returns the exit status."""
    chat.subscribe(lambda event: _draw(event, chat.folder))
    approver = _Approver() if sys.stdin and sys.stdin.isatty() else None

    def stop(*_: object) -> None:
        chat.stop()
        if approver and approver.asking:
            raise Cancelled

    previous = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        result = chat.send(prompt, model, approver)
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    return 0 if result.ok else _STOPPED if result.stopped else 1


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], encodable(text).replace("\r\n", "\n"))


def _draw(event: Event, folder: Path) -> None:
    match event:
        case TextStreamed(text=text, is_reasoning=False):
            _say(text, end="")
        case Waiting(reason, noteworthy=True):
            print(f"oda: {printable(reason)}", file=sys.stderr)
        case ItemChanged(Reply(streaming=False) as reply) if reply.text:
            _say("")
        case ItemChanged(Step(unfinished=False) as step):
            counts = line_counts(*step.line_counts) if step.line_counts else ""
            parts = (f"[{step.status}]", step.title, step.subject, step.detail, counts)
            _say(" ".join(filter(None, parts)))
            if not step.ok:
                _say("    " + step.text.replace("\n", "\n    "))
        case ItemAdded(Summary(files=files)):
            _say(f"\n{counted(len(files), 'file')} changed")
            for file in files:
                _say(f"  {shown_path(file.path, folder)}  {line_counts(file.added, file.removed)}")
        case ItemAdded(Notice(text=text)):
            print(f"oda: {printable(text)}", file=sys.stderr)


def _say(text: str, end: str = "\n") -> None:
    print(printable(text), end=end, flush=True)


class _Approver:
    def __init__(self) -> None:
        self.asking = False
        self._one_at_a_time = threading.Lock()

    def __call__(self, step: Step, cancellation: Cancellation) -> Decision:
        assert step.question is not None
        with self._one_at_a_time:  # Helper chats ask from their own threads.
            return self._ask(step.question, cancellation)

    def _ask(self, question: Question, cancellation: Cancellation) -> Decision:
        _say("\n".join(filter(None, (question.text, question.command, question.patch))))
        self.asking = True
        try:
            cancellation.check()
            answer = input("Allow? [y/N, or a reason to deny] ").strip()
        except EOFError:
            answer = ""
        finally:
            self.asking = False
        if answer.lower() in ("y", "yes"):
            return Decision(True)
        return Decision(False, reason="" if answer.lower() in ("n", "no") else answer)
