"""Connections that outlive a request, so that a turn's steps do not each wait for a handshake."""

import threading
import weakref
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from typing import TypeVar

import httpx2
from anyio.from_thread import start_blocking_portal

from oda_desktop.cancellation import Cancellation
from oda_desktop.models.endpoint import Endpoint
from oda_desktop.models.waiting import wait_in

T = TypeVar("T")

_MOST_IDLE = 4


class _Connection:
    """An HTTP client, with the event loop that its sockets belong to."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        with ExitStack() as parts:
            self.portal = parts.enter_context(start_blocking_portal())
            self.http = endpoint.client()
            parts.callback(self.portal.call, self.http.aclose)
            self.close = parts.pop_all().close


class Connections:
    """Each serves one request at a time, and is used again only if that one went well."""

    def __init__(self) -> None:
        self._idle: list[_Connection] = []
        self._lock = threading.Lock()
        # For a script that never closes Oda: later in Python's exit, closing would hang.
        weakref.finalize(self, _close_all, self._idle)

    def request(
        self,
        endpoint: Endpoint,
        work: Callable[[httpx2.AsyncClient], Awaitable[T]],
        cancellation: Cancellation,
    ) -> T:
        connection = self._take(endpoint) or _Connection(endpoint)
        try:
            result = wait_in(connection.portal, lambda: work(connection.http), cancellation)
        except BaseException:
            connection.close()
            raise
        with self._lock:
            self._idle.append(connection)
        self.close(keeping=_MOST_IDLE)
        return result

    def close(self, keeping: int = 0) -> None:
        with self._lock:
            oldest = self._idle[: max(len(self._idle) - keeping, 0)]
            del self._idle[: len(oldest)]
        _close_all(oldest)

    def _take(self, endpoint: Endpoint) -> _Connection | None:
        with self._lock:
            for connection in reversed(self._idle):
                if connection.endpoint == endpoint:
                    self._idle.remove(connection)
                    return connection
        return None


def _close_all(connections: list[_Connection]) -> None:
    for connection in connections:
        connection.close()
