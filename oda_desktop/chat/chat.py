"""One chat, as the window, the command line and scripts use it."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from oda_desktop.cancellation import Cancelled
from oda_desktop.chat.events import Listener
from oda_desktop.chat.items import Item, Prompt, Status, Step
from oda_desktop.chat.rewinding import Rewinding
from oda_desktop.chat.versions import Fork
from oda_desktop.errors import FileError, OdaError, StoreError
from oda_desktop.files.diff import Patch
from oda_desktop.files.paths import existing_folder
from oda_desktop.files.places import Access, Mode
from oda_desktop.models.protocol import Model, ToolCall
from oda_desktop.phrases import encodable
from oda_desktop.record.export import Export, export_patch
from oda_desktop.record.review import ChangedFile, FileReview, Stretch, changed_files, review_file

if TYPE_CHECKING:
    from oda_desktop.chat.steps import Approver
    from oda_desktop.chat.turn import TurnResult

_TITLE_CHARS = 60


class Chat(Rewinding):
    """Every method may be called from any thread."""

    @property
    def id(self) -> int:
        return self._state.id

    @property
    def folder(self) -> Path:
        return self._state.folder

    @property
    def title(self) -> str:
        return self._state.text("title")

    def rename(self, title: str) -> None:
        self._state.set_text("title", " ".join(title.split()))

    @property
    def draft(self) -> str:
        return self._state.text("draft")

    def save_draft(self, text: str) -> None:
        self._state.set_text("draft", text)

    @property
    def access(self) -> Access:
        return self._state.access()

    def set_mode(self, mode: Mode | str) -> None:
        self._state.set_access(replace(self.access, mode=Mode(mode)))

    def set_extra_folders(self, folders: list[str | Path]) -> None:
        real = tuple(dict.fromkeys(map(existing_folder, folders)))
        self._state.set_access(replace(self.access, extra_folders=real))

    def subscribe(self, listener: Listener) -> Callable[[], None]:
        """`listener` is called on the thread that does the work. Returns how to unsubscribe."""
        self._state.listeners.append(listener)
        return lambda: self._state.listeners.remove(listener)

    def items(self) -> list[Item]:
        """The transcript of the current version."""
        return self._state.transcript().items()

    def item_ids(self, kind: type[Item] | None = None) -> list[int]:
        return self._state.transcript().ids(kind)

    def item(self, item_id: int | str) -> Item:
        return self._state.item(item_id, Item)

    def prompts(self) -> list[Prompt]:
        return self._state.transcript().of_kind(Prompt)

    @property
    def version(self) -> int:
        return self._state.versions.current()

    def forks(self) -> dict[int, Fork]:
        """Where the current version parts from others, by the id of the item at that place."""
        return self._state.versions.forks(self._state.transcript().spans)

    def add_prompt(self, text: str) -> Prompt:
        """Add a user message, which is a point to rewind to. Calls no model."""
        if not isinstance(text, str) or not text.strip():
            raise OdaError("A message needs some text.")
        state = self._state
        with state.working():
            position = state.close_turn()
            if not self.title:
                self.rename(_title_from(text))
            state.touch()
            return state.transcript().add(Prompt(encodable(text), position))

    def call(self, tool: str, /, **arguments: object) -> Step:
        """Run one step as if the model had called it. Bad input is refused, never raised."""
        from oda_desktop.chat.steps import Conversation  # The tools are slow to import.

        try:
            call = ToolCall(str(tool), json.dumps(arguments, default=_path_text))
        except (TypeError, ValueError, RecursionError) as error:
            return _unstored(tool, f"The arguments are not JSON values, so nothing ran: {error}")
        try:
            with self._state.working() as cancellation:
                conversation = Conversation(self._state, self._state.transcript(), cancellation)
                step = conversation.begin(call, Status.RUNNING)
                try:
                    return conversation.run(step)
                except Cancelled:
                    self._state.close_unfinished()
                    return self._state.item(step.id, Step)
        except OdaError as error:
            return _unstored(tool, str(error))

    def send(self, text: str, model: Model, approver: Approver | None = None) -> TurnResult:
        """Run a whole turn, and return when it ends. With no `approver`, asking is refusing."""
        from oda_desktop.chat.steps import Conversation  # The tools are slow to import.
        from oda_desktop.chat.turn import run_turn

        state = self._state
        with state.working() as cancellation:
            self.add_prompt(text)
            try:
                return run_turn(
                    Conversation(state, state.transcript(), cancellation, approver), model
                )
            finally:
                with suppress(StoreError):  # The next use of the chat does it instead.
                    state.close_unfinished()
                    state.close_turn()

    def stop(self) -> None:
        """Ask the running turn to stop, without waiting for it."""
        self._state.stop()

    def settle(self) -> None:
        """Close a turn that a crash or a script left open, unless it is still running."""
        if self._state.is_unsettled() and not self._state.is_working():
            with suppress(OdaError), self._state.working():
                self._state.close_turn()

    def changed_files(self, stretch: Stretch | None = None) -> list[ChangedFile]:
        """What a turn changed (a Summary has its stretch), or all changes that still stand."""
        return changed_files(self._state.record, stretch)

    def review(self, path: str | Path, stretch: Stretch | None = None) -> FileReview:
        return review_file(self._state.record, self.folder / path, stretch)

    def export_patch(self, stretch: Stretch | None = None) -> Export:
        reviews = (self.review(file.path, stretch) for file in self.changed_files(stretch))
        return export_patch(reviews, self.folder)

    def step_patches(self, step_id: int) -> dict[Path, Patch | None]:
        """The diff of each file that a step changed; None where only line counts were kept."""
        record, patches = self._state.record, {}
        for entry in record.log.of_item(step_id):
            try:
                patches[entry.path] = record.copies.patch(entry)
            except FileError:
                patches[entry.path] = None
        return patches

    def recorded_paths(self) -> list[Path]:
        return [entry.path for entry in self._state.record.log.last_of_each(0)]

    def outside_changes(self, path: Path) -> int:
        """Those that a file holds now, to compare with a ChangedFile's."""
        record = self._state.record
        with record.journal.locked():  # Or a step under way would look like an outside change.
            last = record.log.last(path)
            return record.outside_changes(last) if last else 0

    def only_copies(self) -> list[Path]:
        """Files whose text from before Restore anyway would be gone if the copies were freed."""
        return self._state.record.only_copies()

    def free_copies(self) -> None:
        with self._alone():
            self._state.close_turn()
            self._state.record.free()


def _title_from(text: str) -> str:
    line = text.strip().partition("\n")[0]
    return line if len(line) <= _TITLE_CHARS else f"{line[: _TITLE_CHARS - 1].rstrip()}…"


def _path_text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    raise TypeError(f"a {type(value).__name__} was given")


def _unstored(tool: str, text: str) -> Step:
    return Step(str(tool), "", str(tool), "", Status.REFUSED, text=text)
