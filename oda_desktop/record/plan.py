"""Planning a restore: what would happen to each file. Changes nothing."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from oda_desktop.errors import FileError, reason_for
from oda_desktop.files.disk import current_digest, take_snapshot
from oda_desktop.files.merge import Conflict
from oda_desktop.record.history import History
from oda_desktop.record.log import Entry
from oda_desktop.record.record import Record, require_in_place

CHANGED_OUTSIDE = "changed outside Oda"
_BUILT_ON = "later changes build on these ones — revert those first, or rewind"


@dataclass(frozen=True)
class Goal:
    """Files as they were at a position in the record."""

    position: int
    until: int | None = None
    """Only take out Oda's changes up to this position; later ones stay."""
    path: Path | None = None
    """Only this file."""


class Standing(Enum):
    RESTORABLE = auto()
    CHANGED_OUTSIDE = auto()
    UNRESTORABLE = auto()


@dataclass(frozen=True)
class PlannedFile:
    path: Path
    standing: Standing
    target: Entry
    """The entry whose "before" is to be put back."""
    reason: str = ""
    digest: str | None = None
    """The content that this was planned for, which is all that a choice covers."""
    keeps_later_steps: bool = False
    can_keep_mine: bool = False

    @property
    def deletes(self) -> bool:
        return self.target.before is None

    def __fspath__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class Plan:
    goal: Goal
    files: list[PlannedFile]

    @property
    def restorable(self) -> list[PlannedFile]:
        return self._standing(Standing.RESTORABLE)

    @property
    def changed_outside(self) -> list[PlannedFile]:
        return self._standing(Standing.CHANGED_OUTSIDE)

    @property
    def unrestorable(self) -> list[PlannedFile]:
        return self._standing(Standing.UNRESTORABLE)

    def _standing(self, standing: Standing) -> list[PlannedFile]:
        return [file for file in self.files if file.standing is standing]


def plan_restore(record: Record, goal: Goal, *, try_merges: bool = True) -> Plan:
    """`try_merges` finds out for which files Keep my changes can be offered."""
    files = []
    with record.journal.locked():
        for target, last in record.log.first_and_last(goal.position, goal.path):
            if goal.until is not None and target.id > goal.until:
                continue
            file = _look_at(target, last, goal)
            if file is None:
                continue
            if file.keeps_later_steps:
                lineage = History(record, file.path).lineage
                if lineage.merged(target.id, goal.until) == lineage.latest:
                    continue  # Taken out already.
                if not _merges(record, file, goal):
                    file = replace(file, standing=Standing.UNRESTORABLE, reason=_BUILT_ON)
            elif try_merges and file.standing is Standing.CHANGED_OUTSIDE:
                file = replace(file, can_keep_mine=_merges(record, file, goal))
            files.append(file)
    return Plan(goal, files)


def judge(target: Entry, last: Entry, digest: str | None, until: int | None) -> PlannedFile | None:
    """The standing of a file that holds `digest`, or None if it is already back."""
    path = target.path
    if digest == target.before:
        return None
    if target.no_copy:
        return PlannedFile(path, Standing.UNRESTORABLE, target, target.no_copy, digest)
    if last.outside_in(digest) & ~target.outside_before:
        return PlannedFile(path, Standing.CHANGED_OUTSIDE, target, CHANGED_OUTSIDE, digest)
    later = until is not None and last.id > until
    return PlannedFile(path, Standing.RESTORABLE, target, "", digest, keeps_later_steps=later)


def restored_content(
    record: Record, file: PlannedFile, goal: Goal, current: bytes | None, *, keep_mine: bool
) -> bytes | None:
    """What the file would hold afterwards. Raises Conflict or FileError."""
    history = History(record, file.path)
    if keep_mine or file.keeps_later_steps:
        return history.merge_towards(current, file.target, goal.until)
    return history.content(file.target.before)


def _look_at(target: Entry, last: Entry, goal: Goal) -> PlannedFile | None:
    try:
        require_in_place(target.path)
        return judge(target, last, current_digest(target.path), goal.until)
    except (OSError, FileError) as error:
        return PlannedFile(target.path, Standing.UNRESTORABLE, target, reason_for(error))


def _merges(record: Record, file: PlannedFile, goal: Goal) -> bool:
    try:
        restored_content(record, file, goal, take_snapshot(file.path).data, keep_mine=True)
    except (Conflict, FileError, OSError):
        return False
    return True
