"""A lock that holds across threads and processes, and dies with its process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from oda_desktop.errors import OdaError, StoreError, reason_for

if TYPE_CHECKING:
    from filelock import BaseFileLock


class Busy(OdaError):
    """Another process holds the lock."""


class Lock:
    def __init__(self, path: Path, busy_message: str) -> None:
        self.path = path
        self._busy_message = busy_message
        self._threads = threading.RLock()

    @contextmanager
    def held(self, patience: float) -> Iterator[bool]:
        """Wait `patience` seconds for another process. Yields whether the hold is outermost."""
        with self._threads:
            outermost = not self._processes.is_locked
            try:
                self._processes.acquire(timeout=patience, poll_interval=0.002)
            except TimeoutError:
                raise Busy(self._busy_message) from None
            except OSError as error:
                raise StoreError(f"Oda could not lock {self.path}: {reason_for(error)}.") from error
            try:
                yield outermost
            finally:
                self._processes.release()

    def wait_for_threads(self) -> None:
        with self._threads:
            pass

    @cached_property
    def _processes(self) -> "BaseFileLock":
        from filelock import FileLock  # Slow to import, and not needed for the first paint.

        return FileLock(self.path, mode=0o600, thread_local=False)
