"""Putting recorded changes on the disk: write, sync, check once more, rename, sync."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from oda_desktop.errors import FileError, OdaError
from oda_desktop.files.atomic import Replacement, sync_folder
from oda_desktop.files.disk import MIB, still_holds
from oda_desktop.files.disk_threads import DiskThreads
from oda_desktop.files.paths import resolves_to_itself
from oda_desktop.record.drafting import Change

Failures = dict[Path, OSError | OdaError]
Swap = tuple[Change, Replacement]

_MOST_IN_A_GROUP = 100


class ChangedMeanwhile(FileError):
    def __init__(self) -> None:
        super().__init__("it changed while Oda was working on it")


def require_in_place(path: Path, linkless: set[str] | None = None) -> None:
    if not resolves_to_itself(path, linkless):
        raise FileError("its path now leads through a symbolic link to another place")


def replace_files(swaps: list[Swap], threads: DiskThreads) -> Failures:
    """Returns the files that failed, which are untouched."""
    failures: Failures = {}
    # A merge may find nothing left to take out.
    swaps = [swap for swap in swaps if swap[0].after != swap[0].before.data]
    threads.wait()  # A full disk needs the space of the files that were replaced last.
    size = _group_size()
    for start in range(0, len(swaps), size):
        group = swaps[start : start + size]
        _stage(group, threads, failures)
        with _freeing_later(group, threads):
            for change, replacement in group:
                try:
                    if change.path not in failures:
                        _swap(change, replacement)
                except (OSError, FileError) as error:
                    failures[change.path] = error
    for change, replacement in swaps:
        if change.path in failures:
            replacement.discard()
    threads.each(sync_folder, list({f for _, made in swaps for f in made.folders()}))
    return failures


def _group_size() -> int:
    """Two groups' files can be open at once, and some systems allow a process only 256."""
    if sys.platform != "win32" and (allowed := os.sysconf("SC_OPEN_MAX")) > 0:
        return max(min(allowed // 8, _MOST_IN_A_GROUP), 1)
    return _MOST_IN_A_GROUP


def _stage(swaps: list[Swap], threads: DiskThreads, failures: Failures) -> None:
    """All are written before any is synced, so that the syncs can share the disk's flushes."""
    written: dict[Path, int] = {}

    def sync(path: Path) -> None:
        try:
            os.fsync(written[path])
        except OSError as error:
            failures[path] = error

    try:
        for change, replacement in swaps:
            if change.after is not None:
                attributes = change.attributes or change.before.attributes
                try:
                    written[change.path] = replacement.stage(change.after, attributes)
                except (OSError, FileError) as error:
                    failures[change.path] = error
        threads.each(sync, list(written))
    finally:
        for path, descriptor in written.items():
            try:
                os.close(descriptor)
            except OSError as error:  # A network disk may report a failed write only now.
                failures[path] = error


@contextmanager
def _freeing_later(swaps: list[Swap], threads: DiskThreads) -> Iterator[None]:
    """Freeing an old file's blocks takes most of a rename's time, unless the file is held."""
    replaced = [change for change, _ in swaps if change.before.data and change.after is not None]
    worth_a_thread = len(replaced) > 1 or any(len(c.before.data or b"") > MIB for c in replaced)
    if sys.platform != "linux" or not worth_a_thread:
        yield
        return
    with ExitStack() as held:
        for change in replaced:
            # Not opened for reading, which would bar the rename on some network disks.
            with suppress(OSError):
                held.callback(os.close, os.open(change.path, os.O_PATH | os.O_NOFOLLOW))
        yield
        threads.tidy(held.pop_all().close)


def _swap(change: Change, replacement: Replacement) -> None:
    # The user may have saved since the file was read.
    require_in_place(change.path)
    if not still_holds(change.path, change.before.data):
        raise ChangedMeanwhile
    if change.after is None:
        os.unlink(change.path)
    else:
        os.replace(replacement.temporary, change.path)
