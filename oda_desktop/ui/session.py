"""A chat as the window holds it: its items, its running turn and what waits to be sent."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal

from oda_desktop.cancellation import Cancellation, Cancelled
from oda_desktop.chat import events
from oda_desktop.chat.chat import Chat
from oda_desktop.chat.drafts import Draft, Unsent
from oda_desktop.chat.items import Item, Prompt, Reply, Step
from oda_desktop.chat.versions import Fork
from oda_desktop.tools.outcome import Decision
from oda_desktop.ui.workers import Workers, delayed

if TYPE_CHECKING:
    from oda_desktop.chat.turn import TurnResult

_BATCH_MS = 33
_SAVE_MS = 300


class Session(QObject):
    """Lives as long as the window, so a turn goes on while another chat is shown."""

    reloaded = Signal()
    item_added = Signal()
    item_changed = Signal(int)
    text_streamed = Signal(int, str, bool)
    output_shown = Signal(int)
    state_changed = Signal()
    """Whether it is busy or asking, its status line or its queue."""
    tokens_changed = Signal()
    prompted = Signal()
    edit_ended = Signal()
    draft_replaced = Signal()
    outside_changed = Signal()
    attention_wanted = Signal(str)
    _event = Signal(object)

    def __init__(self, chat: Chat, workers: Workers, parent: QObject) -> None:
        super().__init__(parent)
        self.chat = chat
        self.workers = workers
        self.ids: list[int] = []
        self.forks: dict[int, Fork] = {}
        self.outputs: dict[int, str] = {}
        self.outside: dict[Path, int] = {}
        """The outside changes that each recorded file holds, as far as the watcher has told."""
        self.running = False
        self.restoring = False
        self.status = ""
        self.draft = Draft()
        self.queued: list[Draft] = []
        self.is_loaded = False
        self._sending: Draft | None = None
        self._edit: Draft | None = None
        self._stopping = False
        self._closed = False
        self._live: dict[int, Item] = {}
        self._parents: dict[int, int] = {}
        self._answers: dict[Step, Future[Decision]] = {}
        self._when_idle: list[Callable[[], object]] = []
        self._pieces: dict[tuple[int, bool], list[str]] = defaultdict(list)
        self._batch = delayed(self, _BATCH_MS, self._flush)
        self._save_soon = delayed(self, _SAVE_MS, self.save)
        self._event.connect(self._handle, Qt.ConnectionType.QueuedConnection)
        self._unsubscribe = chat.subscribe(self._event.emit)

    @property
    def is_asking(self) -> bool:
        return any(isinstance(item, Step) and item.question for item in self._live.values())

    def load(self) -> None:
        """Also picks up what another process has added."""

        def read() -> Unsent:
            self.chat.settle()
            return self.chat.unsent

        def loaded(unsent: Unsent) -> None:
            if not self.is_loaded:
                self.is_loaded = True
                # What was queued when Oda last quit comes back to be sent on purpose.
                self.give_back(sum(unsent.queued, Draft()) + unsent.draft)
            self._reload()

        self.workers.run(self, read, loaded, key="load")

    def item(self, item_id: int) -> Item:
        return self._live.get(item_id) or self.chat.item(item_id)

    def helper_steps(self, step: Step) -> list[Step]:
        items = (self._live.get(item.id, item) for item in self.chat.helper_items(step))
        return [item for item in items if isinstance(item, Step)]

    def set_draft(self, draft: Draft) -> None:
        self.draft = draft
        if not self._save_soon.isActive():
            self._save_soon.start()

    def set_edit(self, edit: Draft | None) -> None:
        """An earlier message as the user has rewritten it so far, which must not get lost."""
        self._edit = edit
        self.set_draft(self.draft)

    def end_edit(self) -> None:
        self.set_edit(None)
        self.edit_ended.emit()

    def abandon_edit(self) -> None:
        edit = self._edit
        self.end_edit()
        self.give_back(edit or Draft())

    def give_back(self, draft: Draft) -> None:
        """Put a message in the message box, above whatever the user has typed there."""
        if not draft.is_empty:
            self.replace_draft(draft + self.draft)

    def replace_draft(self, draft: Draft) -> None:
        self.set_draft(draft)
        self.draft_replaced.emit()

    def save(self) -> None:
        self._save_soon.stop()
        if self.is_loaded and not self._closed:
            unsent = Unsent(self.draft, (*filter(None, [self._sending, self._edit]), *self.queued))
            self.workers.run(self, lambda: self.chat.save_unsent(unsent), in_order=True)

    def send(self, draft: Draft, *, attended: bool = True) -> None:
        """During a turn, the message waits for it to end."""
        if self.running or self.restoring:
            self.queued.append(draft)
            self.state_changed.emit()
        else:
            self._sending = draft
            approver = self._approve if attended else None
            self.run(lambda: self.chat.send(draft, approver=approver))
        self.save()

    def unqueue(self, index: int) -> None:
        self.give_back(self.queued.pop(index))
        self.state_changed.emit()

    def run(self, turn: Callable[[], "TurnResult | None"]) -> None:
        self.running, self._stopping, self.status = True, False, "Working…"
        self.state_changed.emit()
        self.workers.run(self, turn, self._ended, self._failed)

    def stop(self, then: Callable[[], object] | None = None) -> None:
        if not self.running:
            if then:
                then()
            return
        self._when_idle += filter(None, [then])
        self._stopping, self.status = True, "Stopping…"
        self.chat.stop()
        self.state_changed.emit()

    def answer(self, asking: Step, decision: Decision) -> None:
        """An answer counts for the question that was shown, not for the step's next one."""
        with suppress(InvalidStateError):  # Stop came first.
            self._answers.setdefault(asking, Future()).set_result(decision)

    def set_restoring(self, restoring: bool) -> None:
        self.restoring = restoring
        self.state_changed.emit()
        if not restoring and not self.running and self.queued:
            self.send(self.queued.pop(0))

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._unsubscribe()
            self.blockSignals(True)
            self.chat.stop()

    def _approve(self, step: Step, cancellation: Cancellation) -> Decision:
        """On the turn's thread."""
        answer = self._answers.setdefault(step, Future())
        try:
            with cancellation.calling(answer.cancel):
                return answer.result()
        except CancelledError:
            raise Cancelled from None
        finally:
            del self._answers[step]

    def _ended(self, result: "TurnResult | None") -> None:
        self._flush()
        self.running, self.status = False, ""
        went_well = result is not None and result.ok and not self._stopping
        if not went_well:
            self.queued[:0] = filter(None, [self._sending])
            self.give_back(sum(self.queued, Draft()))
            self.queued = []
        self._sending = None
        self.state_changed.emit()
        if result is not None and not result.stopped:
            self.attention_wanted.emit("Finished" if result.ok else "The turn failed")
        waiting, self._when_idle = self._when_idle, []
        for then in waiting:
            then()
        if self.queued:
            self.send(self.queued.pop(0))

    def _failed(self, error: Exception) -> None:
        self._ended(None)
        self.workers.failed.emit(error)

    def _reload(self) -> None:
        self.ids, self.forks = self.chat.item_ids(), self.chat.forks()
        self.reloaded.emit()

    def _handle(self, event: events.Event) -> None:
        if self._closed:
            return
        if self._stopping:
            self.chat.stop()  # Stop may have come before the turn's thread had started.
        if isinstance(event, events.TextStreamed):
            self._pieces[event.item_id, event.is_reasoning].append(event.text)
            if not self._batch.isActive():
                self._batch.start()
            return
        self._flush()
        match event:
            case events.VersionChanged():
                self._reload()
            case events.ItemAdded(item, helper_of):
                self._added(item, helper_of)
            case events.ItemChanged(item):
                self._remember(item)
                self.item_changed.emit(self._parents.get(item.id, item.id))
                if isinstance(item, Step) and item.question:
                    self.attention_wanted.emit("Needs your approval")
            case events.OutputShown(item_id, text):
                self.outputs[item_id] = text
                self.output_shown.emit(self._parents.get(item_id, item_id))
                return
            case events.Tokens():
                self.tokens_changed.emit()
            case events.Waiting(reason) if not self._stopping:
                self.status = reason
        self.state_changed.emit()

    def _added(self, item: Item, helper_of: int | None) -> None:
        self._remember(item)
        if not self._stopping:
            self.status = "Working…" if self.running else ""
        if helper_of is not None:
            self._parents[item.id] = helper_of
            self.item_changed.emit(helper_of)
        elif not self.ids or item.id > self.ids[-1]:
            self.ids.append(item.id)
            self.item_added.emit()
        if isinstance(item, Prompt):
            self._sending = None
            self.save()
            self.prompted.emit()
            forks, self.forks = self.forks, self.chat.forks()
            for item_id in forks.keys() ^ self.forks.keys():
                self.item_changed.emit(item_id)

    def _remember(self, item: Item) -> None:
        """The database may be ahead of the events for an unfinished item, so it is kept here."""
        if item.unfinished:
            self._live[item.id] = item
        else:
            self._live.pop(item.id, None)
            self.outputs.pop(item.id, None)

    def _flush(self) -> None:
        pieces, self._pieces = self._pieces, defaultdict(list)
        for (item_id, is_reasoning), texts in pieces.items():
            reply, text = self._live.get(item_id), "".join(texts)
            if isinstance(reply, Reply):
                if is_reasoning:
                    self._live[item_id] = replace(reply, reasoning=reply.reasoning + text)
                else:
                    self._live[item_id] = replace(reply, text=reply.text + text)
                self.text_streamed.emit(item_id, text, is_reasoning)
