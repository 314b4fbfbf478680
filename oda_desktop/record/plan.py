"""Planning a restore: what would happen to each file. Changes nothing."""

from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path

from oda_desktop.errors import FileError, reason_for
from oda_desktop.files.disk import MAX_EDITED_BYTES, MIB, Snapshot, current_digest, take_snapshot
from oda_desktop.files.merge import Conflict
from oda_desktop.record.folders import files_to_clear, is_odas_folder
from oda_desktop.record.history import History
from oda_desktop.record.log import Entry, Log
from oda_desktop.record.moves import Route, routes_since
from oda_desktop.record.record import Record
from oda_desktop.record.replacing import require_in_place

CHANGED_OUTSIDE = "changed outside Oda"
_KEPT_BYTES = 16 * MIB
_BUILT_ON = "later changes build on these ones — revert those first, or rewind"


@dataclass(frozen=True)
class Goal:
    """Files as they were at a position in the record."""

    position: int
    until: int | None = None
    """Only take out Oda's changes up to this position; later ones stay."""
    path: Path | None = None
    """Only this file, and the places that moves tie it to."""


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
    last: Entry
    reason: str = ""
    digest: str | None = None
    """The content that this was planned for, which is all that a choice covers."""
    keeps_later_steps: bool = False
    can_keep_mine: bool = False
    origins: frozenset[Path] = frozenset()
    """The places from which it may have been moved. It stays unless all are put back."""
    holds_moved_text: bool = False
    """Whether a move may have brought it outside changes that would return to no other place."""
    replaces_folder: bool = False
    """Whether its place holds a folder that Oda's steps filled."""
    in_the_way: frozenset[Path] = frozenset()
    """What must be deleted first: that folder's files, or a file where its own folder was."""
    seen: Snapshot | None = field(default=None, compare=False, repr=False)
    """A small file as it was read, for a restore that follows at once."""

    @property
    def deletes(self) -> bool:
        return self.target.before is None

    def snapshot(self, max_bytes: int = MAX_EDITED_BYTES) -> Snapshot:
        if self.replaces_folder:
            return Snapshot()
        return self.seen or take_snapshot(self.path, max_bytes)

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


def plan_restore(record: Record, goal: Goal, *, to_show: bool = True) -> Plan:
    """A plan `to_show` says where Keep my changes can be offered; any other is to run at once."""
    with record.journal.locked():
        routes = routes_since(record.log, goal.position)
        moved = {place for route in routes for place in route.places}
        files = []
        ends, linkless = _ends(record.log, goal, routes), set[str]()
        most_kept = 0 if to_show else _KEPT_BYTES // max(len(ends), 1)
        for target, last in ends:
            if goal.until is not None and target.id > goal.until:
                continue
            file = _look_at(record.log, target, last, goal, most_kept, linkless)
            if file and file.keeps_later_steps:
                file = _with_later_steps(record, file, goal, file.path in moved)
            if file:
                files.append(file)
        files = _along_routes(_with_obstacles(record.log, files), routes)
        for number, file in enumerate(files):
            if to_show and file.standing is Standing.CHANGED_OUTSIDE:
                files[number] = replace(file, can_keep_mine=can_merge(record, file, goal))
    return Plan(goal, files)


def held_back(file: PlannedFile, not_put_back: Set[Path]) -> str | None:
    """Why a moved file must stay: it would be in neither place."""
    if origin := next(iter(file.origins & not_put_back), None):
        return f'it was moved here from "{origin.name}", which is not put back'
    return None


def _judge(
    target: Entry, last: Entry, until: int | None, digest: str | None, seen: Snapshot | None = None
) -> PlannedFile | None:
    """The standing of a file that holds `digest`, or None if it is already back."""
    if digest == target.before:
        return None
    standing, reason, later = Standing.RESTORABLE, "", False
    if target.no_copy:
        standing, reason = Standing.UNRESTORABLE, target.no_copy
    elif last.outside_in(digest) & ~target.outside_before:
        standing, reason = Standing.CHANGED_OUTSIDE, CHANGED_OUTSIDE
    else:
        later = until is not None and last.id > until
    return PlannedFile(target.path, standing, target, last, reason, digest, later, seen=seen)


def restored_content(
    record: Record, file: PlannedFile, goal: Goal, current: bytes | None, *, keep_mine: bool
) -> bytes | None:
    """What the file would hold afterwards. Raises Conflict or FileError."""
    if keep_mine and file.holds_moved_text:
        raise Conflict
    history = History(record, file.path)
    if keep_mine or file.keeps_later_steps:
        return history.merge_towards(current, file.target, goal.until)
    return history.content(file.target.before)


def can_merge(record: Record, file: PlannedFile, goal: Goal) -> bool:
    try:
        restored_content(record, file, goal, file.snapshot().data, keep_mine=True)
    except (Conflict, FileError, OSError):
        return False
    return True


def _ends(log: Log, goal: Goal, routes: list[Route]) -> list[tuple[Entry, Entry]]:
    if goal.path is None:
        return log.first_and_last(goal.position, None)
    places = next((route.places for route in routes if goal.path in route.places), {goal.path})
    return [ends for place in sorted(places) for ends in log.first_and_last(goal.position, place)]


def _with_later_steps(
    record: Record, file: PlannedFile, goal: Goal, moved: bool
) -> PlannedFile | None:
    """Judge again a file that Oda went on to change after the part that is to be taken out."""
    lineage = History(record, file.path).lineage
    wanted = lineage.merged(file.target.id, goal.until)
    if moved:  # Another file may have taken its place, so no later step may remain.
        possible = wanted == lineage.before[file.target.id] != lineage.latest
    elif wanted == lineage.latest:
        return None  # Taken out already.
    else:
        possible = True
    if possible and can_merge(record, file, goal):
        return file
    return replace(file, standing=Standing.UNRESTORABLE, reason=_BUILT_ON)


def _with_obstacles(log: Log, files: list[PlannedFile]) -> list[PlannedFile]:
    """Judge again the files whose way back is barred by ones that the restore deletes."""
    going = {f.path for f in files if f.deletes and f.standing is not Standing.UNRESTORABLE}

    def judged(file: PlannedFile) -> PlannedFile:
        if file.digest is not None or file.standing is Standing.UNRESTORABLE:
            return file
        if not file.replaces_folder:
            return replace(file, in_the_way=frozenset(going.intersection(file.path.parents)))
        try:
            return replace(file, in_the_way=files_to_clear(log, file.path, going))
        except (OSError, FileError) as error:
            return replace(file, standing=Standing.UNRESTORABLE, reason=reason_for(error))

    return [judged(file) for file in files]


def _along_routes(files: list[PlannedFile], routes: list[Route]) -> list[PlannedFile]:
    """Judge again the files that moves may have brought from elsewhere."""
    if not routes:
        return files
    planned = {file.path: file for file in files}
    returning = {file.path for file in files if not file.deletes}
    lost = {file.path for file in files if file.standing is Standing.UNRESTORABLE}
    present = {file.path for file in files if file.digest is not None} - lost
    for route in routes:
        origins = route.places & returning
        # A place that is to be put back answers for the outside changes that were made there.
        strays = route.left_with_outside_changes - returning
        for path in route.places & present:
            file = replace(planned[path], origins=origins, holds_moved_text=bool(strays))
            if reason := held_back(file, lost):
                file = replace(file, standing=Standing.UNRESTORABLE, reason=reason)
            elif strays:
                file = replace(file, standing=Standing.CHANGED_OUTSIDE, reason=CHANGED_OUTSIDE)
            planned[path] = file
    return list(planned.values())


def _look_at(
    log: Log, target: Entry, last: Entry, goal: Goal, most_kept: int, linkless: set[str]
) -> PlannedFile | None:
    try:
        require_in_place(target.path, linkless)
        if most_kept:
            with suppress(FileError):  # It is larger, or no regular file.
                seen = take_snapshot(target.path, most_kept)
                return _judge(target, last, goal.until, seen.digest, seen)
        if is_odas_folder(log, target.path):
            file = _judge(target, last, goal.until, None)
            return file and replace(file, replaces_folder=True)
        return _judge(target, last, goal.until, current_digest(target.path))
    except (OSError, FileError) as error:
        return PlannedFile(target.path, Standing.UNRESTORABLE, target, last, reason_for(error))
