"""Running a restore. Rewinds, undos, version switches and reverts all come here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from oda_desktop.errors import OdaError, reason_for
from oda_desktop.files.disk import MIB
from oda_desktop.files.merge import Conflict
from oda_desktop.record.drafting import Change
from oda_desktop.record.folders import remove_emptied
from oda_desktop.record.history import History
from oda_desktop.record.log import Cause
from oda_desktop.record.plan import (
    CHANGED_OUTSIDE,
    Goal,
    PlannedFile,
    Standing,
    can_merge,
    held_back,
    plan_restore,
    restored_content,
)
from oda_desktop.record.record import Record
from oda_desktop.record.replacing import ChangedMeanwhile

CHANGED_AGAIN = "changed outside Oda again since it was listed"
CANNOT_MERGE = "changed outside Oda, in a way that cannot be kept apart from Oda's changes"

_BATCH_BYTES = 64 * MIB
# What is overwritten must be copied first, and SQLite holds a billion bytes in a row at most.
_MAX_OVERWRITTEN_BYTES = 900 * MIB


@dataclass(frozen=True)
class Choices:
    """What the user ticked for files that were changed outside Oda."""

    restore_anyway: frozenset[Path] = frozenset()
    keep_mine: frozenset[Path] = frozenset()
    shown: Mapping[Path, str | None] = field(default_factory=dict)
    """The hash that each file had when it was listed."""


@dataclass(frozen=True)
class FileResult:
    path: Path
    reason: str = ""
    digest: str | None = None
    """For a skipped file, the content that was found."""

    def __fspath__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class Result:
    restored: list[FileResult] = field(default_factory=list)
    deleted: list[FileResult] = field(default_factory=list)
    skipped: list[FileResult] = field(default_factory=list)
    failed: list[FileResult] = field(default_factory=list)

    @property
    def groups(self) -> dict[str, list[FileResult]]:
        return {
            "Restored": self.restored,
            "Deleted": self.deleted,
            "Skipped": self.skipped,
            "Failed": self.failed,
        }

    @property
    def summary(self) -> str:
        return " · ".join(f"{len(files)} {name.lower()}" for name, files in self.groups.items())

    @property
    def is_empty(self) -> bool:
        return not any(self.groups.values())


def run_restore(record: Record, goal: Goal, choices: Choices, item_id: int) -> Result:
    """Looks at the disk again, so an earlier plan decides nothing."""
    with record.journal.locked():
        return _Restore(record, goal, choices, item_id).run()


def apply_changes(record: Record, changes: list[Change], result: Result) -> None:
    failures = record.apply(changes) if changes else {}
    for change in changes:
        if change.path in failures:
            _note_failure(result, change.path, failures[change.path])
        else:
            gone = change.after is None and change.before.data is not None
            group = result.deleted if gone else result.restored
            group.append(FileResult(change.path))


class _Restore:
    def __init__(self, record: Record, goal: Goal, choices: Choices, item_id: int) -> None:
        self._record, self._goal, self._choices, self._item_id = record, goal, choices, item_id
        self._displaced = record.log.displaced_since(goal.position)
        self._forced: set[Path] = set()
        self._result = Result()

    def run(self) -> Result:
        files = []
        for file in plan_restore(self._record, self._goal, to_show=False).files:
            if reason := _why_skip(file, self._choices):
                self._skip(file, reason)
            elif self._holds_up_its_route(file):
                self._skip(file, CANNOT_MERGE)
            else:
                files.append(file)
        outside = {file.path for file in files if file.standing is Standing.CHANGED_OUTSIDE}
        self._forced = outside - self._choices.keep_mine
        barred = [file for file in files if file.in_the_way]
        barring = {path for file in barred for path in file.in_the_way}
        # A moved file goes only once it is back in its old place, unless it bars the way there.
        self._put_back(file for file in files if not file.origins and not file.in_the_way)
        moved = {file.path: file for file in files if file.origins}
        barred = self._sure_to_return(barred, moved)
        self._put_back([moved.pop(path) for path in sorted(barring & moved.keys())])
        self._put_back(barred)
        self._put_back(file for file in moved.values() if not file.deletes)
        self._put_back(file for file in moved.values() if file.deletes)
        return self._result

    def _sure_to_return(
        self, barred: list[PlannedFile], moved: Mapping[Path, PlannedFile]
    ) -> list[PlannedFile]:
        """Those whose copy is sound, and whose way will be cleared entirely."""
        for file in barred:
            self._attempt(file)
        while True:
            stuck = self._stuck()
            barred = [file for file in barred if file.path not in stuck]
            staying = stuck | {
                path
                for path, file in moved.items()
                if held_back(file, stuck) or self._keeps_mine(file) or file.keeps_later_steps
            }
            if not (hopeless := [file for file in barred if file.in_the_way & staying]):
                return barred
            for file in hopeless:
                self._skip(
                    file, f'"{min(file.in_the_way & staying).name}" stays, and is in its way'
                )

    def _stuck(self) -> set[Path]:
        return {file.path for file in self._result.skipped + self._result.failed}

    def _attempt(self, file: PlannedFile, *, clear: bool = False) -> Change | None:
        try:
            change = self._change_for(file)
            if clear and file.replaces_folder:
                remove_emptied(file.path)
        except Conflict:
            self._skip(file, CANNOT_MERGE)
        except (OSError, OdaError) as error:
            _note_failure(self._result, file.path, error)
        else:
            return change
        return None

    def _put_back(self, files: Iterable[PlannedFile]) -> None:
        stuck = self._stuck()
        batch: list[Change] = []
        batch_bytes = 0
        for file in files:
            if reason := held_back(file, stuck):
                self._skip(file, reason)
            elif change := self._attempt(file, clear=True):
                batch.append(change)
                batch_bytes += len(change.before.data or b"") + len(change.after or b"")
            if batch_bytes > _BATCH_BYTES:
                apply_changes(self._record, batch, self._result)
                batch, batch_bytes = [], 0
        apply_changes(self._record, batch, self._result)

    def _change_for(self, file: PlannedFile) -> Change:
        record, goal, keep_mine = self._record, self._goal, self._keeps_mine(file)
        before = file.snapshot(_MAX_OVERWRITTEN_BYTES)
        if before.digest != file.digest:
            raise ChangedMeanwhile
        after = restored_content(record, file, goal, before.data, keep_mine=keep_mine)
        cause, outside = Cause.RESTORE, file.target.outside_before
        if keep_mine or file.keeps_later_steps:
            lineage = History(record, file.path).lineage
            cause = Cause.MERGE
            outside = lineage.outside_changes(lineage.merged(file.target.id, goal.until))
        # A file that has been there all along keeps any mode that the user has given it since.
        another_file = before.data is None or file.path in self._displaced
        return Change(
            file.path,
            before,
            after,
            self._item_id,
            cause,
            target=file.target,
            last=file.last,
            until=goal.until,
            outside=outside,
            attributes=record.log.attributes(file.target) if another_file else None,
            drops_moved_text=file.holds_moved_text or not file.origins.isdisjoint(self._forced),
        )

    def _holds_up_its_route(self, file: PlannedFile) -> bool:
        """Files that changed places go together, so a conflict must be known beforehand."""
        merging = bool(file.origins) and self._keeps_mine(file)
        return merging and not can_merge(self._record, file, self._goal)

    def _keeps_mine(self, file: PlannedFile) -> bool:
        return file.standing is Standing.CHANGED_OUTSIDE and file.path in self._choices.keep_mine

    def _skip(self, file: PlannedFile, reason: str) -> None:
        self._result.skipped.append(FileResult(file.path, reason, file.digest))


def _why_skip(file: PlannedFile, choices: Choices) -> str | None:
    if file.standing is Standing.RESTORABLE:
        return None
    if file.standing is Standing.UNRESTORABLE:
        return file.reason
    if file.path not in choices.restore_anyway and file.path not in choices.keep_mine:
        return CHANGED_OUTSIDE
    return CHANGED_AGAIN if choices.shown.get(file.path, file.digest) != file.digest else None


def _note_failure(result: Result, path: Path, error: OSError | OdaError) -> None:
    group = result.skipped if isinstance(error, ChangedMeanwhile) else result.failed
    group.append(FileResult(path, reason_for(error)))
