"""A lock that holds across threads and processes, and dies with its process."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from oda_desktop.errors import OdaError, StoreError, reason_for

_POLL_SECONDS = 0.002


class Busy(OdaError):
    """Another process holds the lock."""


class Lock:
    def __init__(self, path: Path, busy_message: str) -> None:
        self.path = path
        self._busy_message = busy_message
        self._threads = threading.RLock()
        self._is_held = False

    @contextmanager
    def held(self, patience: float) -> Iterator[bool]:
        """Wait `patience` seconds for another process. Yields whether the hold is outermost."""
        # Slow to import, and not needed for the first paint. Its FileLock class would add a
        # fifth to the time of a step.
        from filelock import unlock_descriptor

        with self._threads:
            if self._is_held:
                yield False
                return
            descriptor = self._open()
            try:
                self._acquire(descriptor, patience)
                self._is_held = True
                yield True
            finally:
                if self._is_held:
                    self._is_held = False
                    unlock_descriptor(descriptor)
                os.close(descriptor)

    def wait_for_threads(self) -> None:
        with self._threads:
            pass

    def _open(self) -> int:
        try:
            if not os.access(self.path, os.F_OK):
                self.path.parent.mkdir(mode=0o700, exist_ok=True)
            return os.open(self.path, os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise self._failure(error) from error

    def _acquire(self, descriptor: int, patience: float) -> None:
        from filelock import lock_descriptor

        deadline = time.monotonic() + patience
        try:
            while not lock_descriptor(descriptor, blocking=False):
                if time.monotonic() > deadline:
                    raise Busy(self._busy_message)
                time.sleep(_POLL_SECONDS)
        except OSError as error:
            raise self._failure(error) from error

    def _failure(self, error: OSError) -> StoreError:
        return StoreError(f"Oda could not lock {self.path}: {reason_for(error)}.")
