"""A chat's record, and the one function through which a user's file is changed."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from oda_desktop.errors import FileError, OdaError, StoreError
from oda_desktop.files.atomic import Replacement, sync_folder
from oda_desktop.files.disk import current_digest, still_holds
from oda_desktop.files.paths import resolves_to_itself
from oda_desktop.files.places import require_unprotected
from oda_desktop.record.copies import Copies
from oda_desktop.record.drafting import Change, Draft, draft
from oda_desktop.record.folders import is_odas_folder
from oda_desktop.record.journal import Journal
from oda_desktop.record.limits import Limits
from oda_desktop.record.log import Cause, Entry, Log
from oda_desktop.store.database import Database
from oda_desktop.store.settings import Settings

T = TypeVar("T")
Failure = OSError | OdaError

_SYNC_THREADS = 8
_OPEN_FILES = 100


class ChangedMeanwhile(FileError):
    def __init__(self) -> None:
        super().__init__("it changed while Oda was working on it")


@dataclass
class _Job:
    change: Change
    replacement: Replacement
    draft: Draft
    entry_id: int = 0


class Record:
    def __init__(self, database: Database, journal: Journal, chat_id: int, folder: Path) -> None:
        self.log = Log(database, chat_id)
        self.copies = Copies(database, chat_id)
        self.journal = journal
        self.data_folder = database.path.parent
        self._database = database
        self._folder = folder

    def apply(self, changes: Sequence[Change]) -> dict[Path, Failure]:
        """Check the place, record, replace. Returns the files that failed, which are untouched.

        Each change is to a different file. They share the record's one durable commit.
        """
        failures: dict[Path, Failure] = {}
        with self.journal.locked():
            limits = Settings(self._database).get(Limits)
            jobs = []
            for change in changes:
                try:
                    self._check_place(change)
                    kept = draft(change, self.log, self.copies, limits, self._folder)
                    jobs.append(_Job(change, Replacement.of(change.path), kept))
                except (OSError, FileError) as error:
                    failures[change.path] = error
            jobs = self._write_ahead(jobs, failures)
            _replace_files(jobs, failures)
            # With a full disk the entries stay unconfirmed, and the next writer settles them.
            with suppress(StoreError):
                self._settle(jobs, failures)
        return failures

    def apply_one(self, change: Change) -> None:
        for failure in self.apply([change]).values():
            raise failure

    def outside_changes(self, last: Entry) -> int:
        """The set of outside changes that a file holds now, given its last entry."""
        try:
            return last.outside_in(current_digest(last.path))
        except (OSError, FileError):
            return last.outside_in(None if is_odas_folder(self.log, last.path) else "unreadable")

    def only_copies(self) -> list[Path]:
        """Files with text that Restore anyway overwrote and that exists nowhere else."""
        paths = set()
        for entry in self.log.overwriting_outside_changes():
            last = self.log.last(entry.path) or entry
            dropped = entry.outside_before & ~entry.outside_after & ~last.outside_after
            if dropped or (entry.drops_moved_text and last.after != entry.before):
                paths.add(entry.path)
        return sorted(paths)

    def free(self) -> None:
        with self.journal.locked(), self._database.transaction():
            self.copies.free()
            self.log.mark_boundary()
        self._database.release_space()

    def _check_place(self, change: Change) -> None:
        require_unprotected(change.path, self.data_folder)
        attributes = change.before.attributes
        # The mode bits count too, because the superuser may write to anything.
        if attributes and not (attributes.mode & 0o222 and os.access(change.path, os.W_OK)):
            raise FileError("it is read-only — make it writable, then retry")
        require_in_place(change.path)

    def _write_ahead(self, jobs: list[_Job], failures: dict[Path, Failure]) -> list[_Job]:
        """Returns the jobs whose entries are durable."""
        if not jobs:
            return []
        try:
            with self._database.transaction(durable=True):
                for job in jobs:
                    self._store(job)
        except StoreError as error:
            if len(jobs) > 1:
                return [done for job in jobs for done in self._write_ahead([job], failures)]
            (job,) = jobs
            optional = job.change.cause is Cause.STEP and not job.change.needs_copy
            if optional and (job.draft.copies or job.draft.patch):
                return self._write_ahead([replace(job, draft=job.draft.bare())], failures)
            failures[job.change.path] = error
            return []
        return jobs

    def _store(self, job: _Job) -> None:
        for digest, packed in job.draft.copies.items():
            self.copies.put(digest, packed)
        if job.draft.patch:
            self.copies.count(len(job.draft.patch))
        attributes = job.change.before.attributes
        job.entry_id = self.log.append(job.draft.entry, attributes, job.draft.patch)
        self.journal.expect(job.entry_id, job.replacement)

    def _settle(self, jobs: list[_Job], failures: dict[Path, Failure]) -> None:
        with self._database.transaction():
            for job in jobs:
                if job.change.path not in failures:
                    self.journal.confirm(job.entry_id)
                    continue
                self.journal.withdraw(job.entry_id)
                # Among several files, another with the same content may rely on the copy.
                if len(jobs) == 1 and job.change.cause is Cause.STEP:
                    for digest in job.draft.copies:
                        self.copies.drop(digest)


def require_in_place(path: Path) -> None:
    if not resolves_to_itself(path):
        raise FileError("its path now leads through a symbolic link to another place")


def _replace_files(jobs: list[_Job], failures: dict[Path, Failure]) -> None:
    # A merge may find nothing left to take out.
    jobs = [job for job in jobs if job.change.after != job.change.before.data]
    for start in range(0, len(jobs), _OPEN_FILES):
        group = jobs[start : start + _OPEN_FILES]
        _stage([job for job in group if job.change.after is not None], failures)
        for job in group:
            if job.change.path not in failures:
                with _noting_failure(job, failures):
                    _swap(job.change, job.replacement)
    for job in jobs:
        if job.change.path in failures:
            job.replacement.discard()
    _sync_each(sync_folder, list({f for job in jobs for f in job.replacement.folders()}))


def _stage(jobs: list[_Job], failures: dict[Path, Failure]) -> None:
    """All are written before any is synced, so that the syncs can share the disk's flushes."""

    def sync(written: tuple[_Job, int]) -> None:
        with _noting_failure(written[0], failures):
            os.fsync(written[1])

    with ExitStack() as files:
        written = []
        for job in jobs:
            change = job.change
            attributes = change.attributes or change.before.attributes
            with _noting_failure(job, failures):
                staged = job.replacement.staged(change.after or b"", attributes)
                written.append((job, files.enter_context(staged)))
        _sync_each(sync, written)


def _swap(change: Change, replacement: Replacement) -> None:
    # The user may have saved since the file was read.
    require_in_place(change.path)
    if not still_holds(change.path, change.before.data):
        raise ChangedMeanwhile
    if change.after is None:
        os.unlink(change.path)
    else:
        os.replace(replacement.temporary, change.path)


@contextmanager
def _noting_failure(job: _Job, failures: dict[Path, Failure]) -> Iterator[None]:
    try:
        yield
    except (OSError, FileError) as error:
        failures[job.change.path] = error


def _sync_each(sync: Callable[[T], None], values: list[T]) -> None:
    if len(values) > 2 * _SYNC_THREADS:
        with ThreadPoolExecutor(_SYNC_THREADS) as pool:
            list(pool.map(sync, values))
    else:  # Starting threads would cost more than it saves.
        for value in values:
            sync(value)
