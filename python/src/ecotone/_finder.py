"""Waiting for a world server, and telling a client's own world from another at the same address."""

import logging
import time
from collections.abc import Callable
from typing import NamedTuple

from ._connection import CONNECT_SECONDS, Endpoint
from ._errors import MisdirectedError, UnreachableError, WrongWorldError
from ._proto import agent_pb2

log = logging.getLogger("ecotone")

RETRY_SECONDS = 0.25


class _Identity(NamedTuple):
    run_id: str
    origin: str
    title: str


class WorldFinder:
    """An endpoint, and the world that was last found there."""

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._last: _Identity | None = None

    def describe(self, timeout_seconds: float | None = None) -> agent_pb2.DescribeResponse:
        """Raises `WrongWorldError` unless it is the last world, or a renewal, a resume or a restart of that."""
        description = self.endpoint.describe(timeout_seconds)
        title = f"{description.world.name}, seed {description.world.seed}"
        found = _Identity(description.run_id, description.origin, title)
        last = self._last
        if last is not None and found.run_id != last.run_id and found.origin != last.origin:
            raise WrongWorldError(
                f"an unrelated world ({found.title}) has taken the place of this client's ({last.title}) at "
                f"{self.endpoint.address}: start the client again to join it"
            )
        self._last = found
        return description

    def await_start(self, seconds: float, is_leaving: Callable[[], bool]) -> agent_pb2.DescribeResponse | None:
        """Gives a server that has not started so long to do so. Returns None if the client is leaving."""
        give_up_at = time.monotonic() + seconds
        try:
            return self.describe()
        except UnreachableError as error:
            has_ended = self.endpoint.is_local and self._last is None
            if has_ended or isinstance(error, MisdirectedError) or time.monotonic() >= give_up_at:
                raise
            log.warning("waiting up to %g s for a world server at %s", seconds, self.endpoint.address)
            absence = error
        return self._retry(give_up_at, absence, is_leaving, fatal=(MisdirectedError,))

    def await_return(
        self, give_up_at: float, loss: UnreachableError, is_leaving: Callable[[], bool]
    ) -> agent_pb2.DescribeResponse | None:
        """The address has worked, so even a name that does not resolve may be a server that is being moved."""
        return self._retry(give_up_at, loss, is_leaving, fatal=())

    def _retry(
        self,
        give_up_at: float,
        error: UnreachableError,
        is_leaving: Callable[[], bool],
        fatal: tuple[type[UnreachableError], ...],
    ) -> agent_pb2.DescribeResponse | None:
        while not is_leaving():
            time.sleep(RETRY_SECONDS)
            if (remaining := give_up_at - time.monotonic()) <= 0:
                raise error from None
            try:
                return self.describe(min(max(remaining, 1.0), CONNECT_SECONDS))
            except fatal:
                raise
            except UnreachableError as again:
                error = again
        return None


def await_server(endpoint: Endpoint, seconds: float) -> agent_pb2.DescribeResponse:
    """Waits for a server to start. Only an exception, such as Ctrl-C's, ends the wait early."""
    description = WorldFinder(endpoint).await_start(seconds, is_leaving=lambda: False)
    assert description is not None
    return description
