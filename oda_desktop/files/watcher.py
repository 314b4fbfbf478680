"""Hints that files may have changed. No decision rests on them."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from oda_desktop.files.disk import signature

_SETTLE_SECONDS = 0.05
_RESCAN_SECONDS = 1.5
# Each watched folder costs threads and one of the user's few inotify instances.
_MAX_FOLDERS = 32
# Reads raise events too, and would make a listener that reads the file loop.
_WRITES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
]


class Watcher(events.FileSystemEventHandler):
    """Calls `on_change` from its own thread.

    The files' folders are watched for quick news. A slower rescan of the files' status covers
    lost events, deleted folders and a system that is out of watches.
    """

    def __init__(self, on_change: Callable[[set[Path]], None]) -> None:
        self._on_change = on_change
        self._wanted: frozenset[Path] = frozenset()
        self._names: frozenset[str] = frozenset()
        self._signatures: dict[Path, object] = {}
        self._watches: dict[tuple[Path, int], ObservedWatch] = {}
        self._rests = False
        self._wake = threading.Event()
        self._closed = threading.Event()
        self._observer = Observer()
        self._observer.start()
        self._thread = threading.Thread(target=self._run, name="oda-watcher", daemon=True)
        self._thread.start()

    def watch(self, paths: Iterable[Path]) -> None:
        """Watch exactly these files. One that is new here is reported once, as changed."""
        self._wanted = frozenset(paths)
        self._names = frozenset(map(str, self._wanted))
        self._wake.set()

    @contextmanager
    def resting(self) -> Iterator[None]:
        """Watching Oda's own writes would double their time. They are reported afterwards."""
        self._rests = True
        try:
            yield
        finally:
            self._rests = False
            self._wake.set()

    def close(self) -> None:
        self._closed.set()
        self._wake.set()
        self._thread.join()
        self._observer.stop()
        self._observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        # An editor's save arrives as a move onto the file.
        if event.src_path in self._names or event.dest_path in self._names:
            self._wake.set()

    def _run(self) -> None:
        while True:
            self._wake.wait(_RESCAN_SECONDS)
            if self._closed.wait(_SETTLE_SECONDS):
                return
            self._wake.clear()
            if self._rests:
                self._schedule(set())
                continue
            wanted = self._wanted
            self._schedule({path.parent for path in wanted})
            previous, self._signatures = self._signatures, {p: _signature(p) for p in wanted}
            if changed := {p for p, now in self._signatures.items() if previous.get(p) != now}:
                self._on_change(changed)

    def _schedule(self, folders: set[Path]) -> None:
        # Keyed by inode too: the watch on a folder that was deleted and made again is dead.
        living = set()
        for folder in sorted(folders)[:_MAX_FOLDERS]:
            with suppress(OSError):
                living.add((folder, folder.stat().st_ino))
        for key in self._watches.keys() - living:
            with suppress(KeyError, OSError):
                self._observer.unschedule(self._watches.pop(key))
        for key in living - self._watches.keys():
            with suppress(OSError):
                self._watches[key] = self._observer.schedule(
                    self, str(key[0]), event_filter=_WRITES
                )


def _signature(path: Path) -> object:
    try:
        status = os.lstat(path)
    except OSError as error:
        return error.errno
    return signature(status), status.st_ctime_ns
