"""Oda's own changes to each file, for the summary and the review pane."""

from bisect import bisect_left
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from oda_desktop.errors import FileError, reason_for
from oda_desktop.files.diff import Edit, Hunk, Patch, diff, edited
from oda_desktop.files.disk import take_snapshot
from oda_desktop.files.merge import Conflict, merge
from oda_desktop.files.text import is_text
from oda_desktop.record.drafting import Change
from oda_desktop.record.history import History, Transition, joined
from oda_desktop.record.log import Cause, Entry
from oda_desktop.record.plan import Goal
from oda_desktop.record.record import Record
from oda_desktop.record.restore import FileResult, Result, apply_changes


@dataclass(frozen=True)
class Stretch:
    """The part of the record that one turn wrote."""

    since: int
    until: int


@dataclass(frozen=True)
class ChangedFile:
    path: Path
    added: int
    removed: int
    created: bool
    deleted: bool
    outside: int
    """The outside changes that the file held already."""
    revert: Goal
    moved: Path | None = None
    """Where a move brought it from, or took it to if it is `deleted`."""


class HunkState(Enum):
    PRESENT = auto()
    REVERTED = auto()
    CHANGED_SINCE = auto()


@dataclass(frozen=True)
class Comparison:
    """Two texts that differ by Oda's steps alone. None is an absent file."""

    old: bytes | None
    new: bytes | None
    patch: Patch
    states: list[HunkState]
    """One a hunk, judged by what the file holds now."""

    def standing(self) -> bytes | None:
        """The new text without the hunks that were reverted."""
        if HunkState.REVERTED not in self.states:
            return self.new
        hunks = zip(self.patch.hunks, self.states, strict=True)
        edits = [
            e for hunk, state in hunks if state is not HunkState.REVERTED for e in hunk.edits()
        ]
        return edited(self.old or b"", edits) if edits else self.old


@dataclass(frozen=True)
class FileReview:
    path: Path
    comparisons: list[Comparison]
    """Several when outside changes between the steps cannot be told apart from them."""
    problem: str = ""


def changed_files(record: Record, stretch: Stretch | None) -> list[ChangedFile]:
    """What one turn changed or, with no stretch, all of the chat's changes that still stand."""
    files, route_starts = [], dict[Path, int]()
    for last in record.log.last_of_each(stretch.since if stretch else 0):
        history, steps = _steps(record, last.path, stretch)
        runs = joined(steps)
        if all(run.before == run.after for run in runs):
            continue
        first, final = steps[0].entry, steps[-1].entry
        moving = final if final.after is None else first if first.before is None else None
        moved = _far_end(record, moving, stretch) if moving else None
        # A move changes no line, though it is recorded as a deletion and a creation.
        edits = [step.entry for step in steps if not (moved and _other_end(record, step.entry))]
        added, removed = sum(edit.added for edit in edits), sum(edit.removed for edit in edits)
        if len(steps) > 1 and not moved:
            try:
                patches = [diff(old or b"", new or b"") for old, new in _pairs(history, steps)]
                added, removed = sum(p.added for p in patches), sum(p.removed for p in patches)
            except FileError:
                pass  # Without copies, the steps' own counts are the best there is.
        target = first.id if stretch else history.lineage.untouched_before(first.id)
        target = min(
            target, _route_start(record, last.path, steps, stretch, route_starts) or target
        )
        files.append(
            ChangedFile(
                last.path,
                added,
                removed,
                created=first.before is None,
                deleted=final.after is None,
                outside=first.outside_before,
                revert=Goal(target - 1, stretch.until if stretch else None, last.path),
                moved=moved,
            )
        )
    return files


def review_file(record: Record, path: Path, stretch: Stretch | None) -> FileReview:
    history, steps = _steps(record, path, stretch)
    try:
        pairs = _pairs(history, steps)
    except FileError as error:
        reasons = (step.entry.no_copy for step in steps if step.entry.no_copy)
        return FileReview(path, [], next(reasons, reason_for(error)))
    try:
        now = take_snapshot(path).data
    except (OSError, FileError):
        now = None
    return FileReview(path, [_compare(old, new, now) for old, new in pairs])


def revert_hunk(
    record: Record, path: Path, comparison: Comparison, hunk: Hunk, item_id: int
) -> Result:
    """Merges the reversal into what the file holds now, so nothing else in it is touched."""
    result = Result()
    reverted = comparison.old
    if len(comparison.patch.hunks) > 1:
        reverted = edited(comparison.new or b"", hunk.edits(backwards=True))
    try:
        before = take_snapshot(path)
        after = merge(comparison.new, before.data, reverted)
    except Conflict:
        result.skipped.append(FileResult(path, "these lines, or those beside them, changed since"))
    except (OSError, FileError) as error:
        result.failed.append(FileResult(path, reason_for(error)))
    else:
        if after == before.data:
            result.skipped.append(FileResult(path, "this hunk is no longer in the file"))
        else:
            attributes = None
            if before.data is None and (last := record.log.last(path)):
                attributes = record.log.attributes(last)
            change = Change(path, before, after, item_id, Cause.HUNK, attributes=attributes)
            apply_changes(record, [change], result)
    return result


def _other_end(record: Record, entry: Entry) -> Entry | None:
    """If the entry is half of a move."""
    return next((e for e in record.log.of_item(entry.item_id) if e.path != entry.path), None)


def _far_end(record: Record, entry: Entry, stretch: Stretch | None) -> Path | None:
    """Follows a removed file forwards, or a created one back, through any number of moves."""
    while other := _other_end(record, entry):
        steps = [step.entry for step in _steps(record, other.path, stretch)[1]]
        if entry.after is None:
            onward = [step for step in steps if step.id > other.id and step.after is None][:1]
        else:
            onward = [step for step in steps if step.id < other.id and step.before is None][-1:]
        if not onward:
            return other.path
        (entry,) = onward
    return None


def _route_start(
    record: Record,
    path: Path,
    steps: list[Transition],
    stretch: Stretch | None,
    known: dict[Path, int],
) -> int | None:
    """The first step to make or remove a file in any place that moves tie to this one.

    A revert that went back less far would stop at a name in between.
    """
    if path not in known:
        places, waiting, ids = {path}, [steps], []
        while waiting:
            for entry in (step.entry for step in waiting.pop() if step.entry.displaces):
                ids.append(entry.id)
                if (other := _other_end(record, entry)) and other.path not in places:
                    places.add(other.path)
                    waiting.append(_steps(record, other.path, stretch)[1])
        if len(places) > 1:
            known.update(dict.fromkeys(places, min(ids)))
    return known.get(path)


def _steps(record: Record, path: Path, stretch: Stretch | None) -> tuple[History, list[Transition]]:
    history = History(record, path, stretch.since if stretch else 0)
    if stretch:
        found = [
            Transition(entry, False, entry.before, entry.after)
            for entry in history.entries
            if entry.id <= stretch.until
        ]
    else:
        found = history.lineage.within(history.lineage.latest)
    return history, [t for t in found if not t.outside and t.entry.cause is Cause.STEP]


def _pairs(history: History, steps: list[Transition]) -> list[tuple[bytes | None, bytes | None]]:
    if not steps:
        return []
    try:
        new = history.content(steps[-1].after)
        pairs = [(history.without(new, steps), new)]
    except Conflict:
        pairs = [(history.content(run.before), history.content(run.after)) for run in joined(steps)]
    if not all(is_text(side or b"") for pair in pairs for side in pair):
        raise FileError("it is a binary file")
    return pairs


def _compare(old: bytes | None, new: bytes | None, now: bytes | None) -> Comparison:
    patch = diff(old or b"", new or b"")
    if now in (new, old):
        state = HunkState.PRESENT if now == new else HunkState.REVERTED
        return Comparison(old, new, patch, [state] * len(patch.hunks))
    since_new, since_old = (diff(side or b"", now or b"").edits() for side in (new, old))

    def state_of(hunk: Hunk) -> HunkState:
        if not any(_touched(edit, since_new) for edit in hunk.edits(backwards=True)):
            return HunkState.PRESENT
        if not any(_touched(edit, since_old) for edit in hunk.edits()):
            return HunkState.REVERTED
        return HunkState.CHANGED_SINCE

    return Comparison(old, new, patch, [state_of(hunk) for hunk in patch.hunks])


def _touched(edit: Edit, others: list[Edit]) -> bool:
    """Whether one of `others`, which are in order, is on or beside the edit's lines."""
    first = bisect_left(others, edit.start, key=lambda other: other.end)
    return first < len(others) and others[first].start <= edit.end
