"""Turns Ctrl-C, SIGTERM or a stop event into a clean leave."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from ._connection import Stream
from ._proto import agent_pb2

POLL_SECONDS = 0.05
# How long a client that is leaving waits for a silent server.
FAREWELL_SECONDS = 10.0


class StopEvent(Protocol):
    def is_set(self) -> bool: ...


class LeaveRequest:
    """Whether the user has asked the client to leave."""

    def __init__(self, stop: StopEvent | None) -> None:
        self._stop = stop
        self._signalled = False
        self.waiting_since: float | None = None
        """When the client began to wait for the server. None while its minds think."""

    def is_set(self) -> bool:
        return self._signalled or (self._stop is not None and self._stop.is_set())

    @contextmanager
    def set_by_signals(self) -> Iterator[None]:
        """Takes over the signals that the program has left alone. A second signal has its usual effect."""
        usual = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}
        is_main = threading.current_thread() is threading.main_thread()
        taken = [number for number in usual if is_main and signal.getsignal(number) == usual[number]]

        def give_back() -> None:
            for number in taken:
                signal.signal(number, usual[number])  # type: ignore[arg-type]

        def handle(*_: object) -> None:
            self._signalled = True
            give_back()

        for number in taken:
            signal.signal(number, handle)
        try:
            yield
        finally:
            give_back()

    @contextmanager
    def sent_on(self, stream: Stream) -> Iterator[None]:
        """Sends Leave from a thread of its own, since the client may be waiting on a world that stands still."""
        ended = threading.Event()

        def watch() -> None:
            while not self.is_set():
                if ended.wait(POLL_SECONDS):
                    return
            stream.send(leave=agent_pb2.Leave())
            asked = time.monotonic()
            while not ended.wait(POLL_SECONDS):
                since = self.waiting_since
                if since is not None and time.monotonic() - max(since, asked) > FAREWELL_SECONDS:
                    stream.close()
                    return

        watcher = threading.Thread(target=watch, name="ecotone-leave", daemon=True)
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()
