"""Spreads a Python mind over a Ray cluster: one actor for each agent process, replaced when it or its node is lost."""

from __future__ import annotations

import logging
import os
import pickle
import tempfile
import threading
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _play
from ._connection import Endpoint
from ._errors import EcotoneError, UnreachableError
from ._leaving import Leaving, StopEvent
from ._local_world import LocalWorld
from ._mind import Mind

try:
    import ray  # type: ignore[import-not-found, unused-ignore]
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError("ecotone.ray needs Ray: install this package with its extra, `[ray]`") from missing

__all__ = ["ProcessSummary", "play"]

log = logging.getLogger("ecotone")

POLL_SECONDS = 0.1
# After so long without a place for an actor, the user is told.
PLACING_SECONDS = 20.0
# How long processes get to leave cleanly, before they are ended.
LEAVING_SECONDS = 30.0


@dataclass(frozen=True, kw_only=True)
class ProcessSummary(_play.Summary):
    """What one agent process did since its last start."""

    name: str
    node: str
    """The id of the Ray node that it ran on."""
    restarts: int


def play(
    mind: Mind | Mapping[str, Mind],
    species: str | Iterable[str] = (),
    *,
    processes: int,
    cpus: float = 1,
    gpus: float = 0,
    restarts: int = 10,
    share: float | None = None,
    count: int | None = None,
    every_ticks: int | None = None,
    brief: bool = False,
    server: str | LocalWorld | None = None,
    token: str | None = None,
    ca: str | os.PathLike[str] | None = None,
    name: str = "ray",
    detached: bool = False,
    reconnect_seconds: float = 10.0,
    raise_errors: bool = False,
    stop: StopEvent | None = None,
) -> list[ProcessSummary]:
    """Does what `ecotone.play` does, in several processes on the cluster that `ray.init` has joined.

    Each process gets its own copy of the mind. The server, the token and the authority are looked up here and sent
    along, so every node must reach the server at that address.

    Args:
        processes: How many agent processes. They are called NAME-0, NAME-1 and so on.
        cpus: What Ray reserves for each.
        gpus: Likewise.
        restarts: How often each may be replaced. Its agents lose their memories each time.
        share: For all the processes together.
        count: Likewise.

    Returns:
        A summary for each process that was playing at the end.

    Raises:
        Exception: The first error of any process, once the others have left. It keeps its class and its traceback.
    """
    names = [species] if isinstance(species, str) else list(species)
    _play._check_claim(names, share, count, None, every_ticks)
    if processes < 1:
        raise ValueError(f"processes must be at least 1, not {processes}")
    if count is not None and count < processes:
        raise ValueError(f"a count of {count} leaves some of the {processes} processes with no agent")
    if not ray.is_initialized():
        # Ray would quietly start a cluster of one, on this machine.
        raise EcotoneError("join a Ray cluster first, with ray.init()")
    endpoint = Endpoint.find(server, token, ca)
    # A wrong address or token is told at once, and once.
    endpoint.describe()

    # Ray's own transport would hand a mind its NumPy arrays read-only.
    pickled = ray.cloudpickle.dumps(mind)  # type: ignore[no-untyped-call, unused-ignore]
    resources = {"num_cpus": cpus, "num_gpus": gpus}
    crew = []
    for index in range(processes):
        terms = {
            "species": names,
            "share": share and share / processes,
            "count": count and (count + index) // processes,
            "every_ticks": every_ticks,
            "brief": brief,
            # The server knows a replacement by its name, and gives it the same agents.
            "name": f"{name}-{index}",
            "detached": detached,
            "reconnect_seconds": reconnect_seconds,
            "raise_errors": raise_errors,
        }
        crew.append(_Process(_Job(pickled, endpoint, terms), resources))

    leaving = Leaving(stop)
    try:
        with leaving.on_signals():
            _supervise(crew, restarts, leaving)
    finally:
        _dismiss(crew)
    return [summary for process in crew if (summary := process.last_summary())]


def _supervise(crew: list[_Process], restarts: int, leaving: Leaving) -> None:
    """Returns when the run is over, or it is time to leave."""
    while not leaving.wanted():
        ended, _ = ray.wait([process.result for process in crew], timeout=POLL_SECONDS)
        for process in crew:
            process.warn_if_unplaced()
            if process.result not in ended:
                continue
            try:
                ray.get(process.result)
                return
            except ray.exceptions.RayActorError as loss:
                if loss.actor_init_failed:
                    raise EcotoneError(f"{process.name} cannot start: does every node have ecotone?") from loss
                if max(process.restarts, process.false_starts) >= restarts:
                    raise EcotoneError(f"{process.name} was lost, and has no restart left of {restarts}") from loss
                log.warning("%s was lost, and starts again: %s", process.name, str(loss).splitlines()[-1])
                process.restart()


def _dismiss(crew: list[_Process]) -> None:
    """A clean leave hands the agents' memories on."""
    try:
        if placed := [process for process in crew if _is_ready(process.node)]:
            for process in placed:
                process.actor.leave.remote()
            ray.wait([process.result for process in placed], num_returns=len(placed), timeout=LEAVING_SECONDS)
    finally:
        for process in crew:
            process.end()


def _is_ready(reference: Any) -> bool:
    return bool(ray.wait([reference], timeout=0)[0])


@dataclass(frozen=True)
class _Job:
    pickled_mind: bytes
    endpoint: Endpoint
    terms: dict[str, Any]


class _Process:
    """The driver's hold on one agent process, through all its actors."""

    def __init__(self, job: _Job, resources: dict[str, float]) -> None:
        self._job, self._resources = job, resources
        self.name: str = job.terms["name"]
        self.restarts = self.false_starts = 0
        self._start()

    def _start(self) -> None:
        # One thread plays, and the other hears `leave`. Ray's own restarts would play again after that.
        remote: Any = ray.remote(AgentProcess)
        self.actor = remote.options(scheduling_strategy="SPREAD", max_concurrency=2, **self._resources).remote()
        self.node = self.actor.node.remote()
        self.result = self.actor.play.remote(self._job)
        self._warn_at: float | None = time.monotonic() + PLACING_SECONDS

    def restart(self) -> None:
        self.end()
        # Ray takes some seconds to learn that a node is dead, and may place a replacement on it meanwhile.
        try:
            ray.get(self.node)
            self.restarts += 1
        except ray.exceptions.RayActorError:
            self.false_starts += 1
        self._start()

    def warn_if_unplaced(self) -> None:
        if self._warn_at is not None and time.monotonic() > self._warn_at:
            self._warn_at = None
            if not _is_ready(self.node):
                log.warning("%s is waiting for a Ray node with room for %s", self.name, self._resources)

    def end(self) -> None:
        ray.kill(self.actor)

    def last_summary(self) -> ProcessSummary | None:
        try:
            summary, node = ray.get([self.result, self.node])
        except (ray.exceptions.RayActorError, UnreachableError):
            # It never got a place, or got one only after the world had ended.
            return None
        return ProcessSummary(**vars(summary), name=self.name, node=node, restarts=self.restarts)


class AgentProcess:
    """The actor. Ray shows this name in its logs."""

    def __init__(self) -> None:
        self._stop = threading.Event()

    def node(self) -> str:
        return str(ray.get_runtime_context().get_node_id())

    def leave(self) -> None:
        self._stop.set()

    def play(self, job: _Job) -> _play.Summary:
        endpoint = job.endpoint
        with tempfile.TemporaryDirectory() as folder:
            authority = Path(folder, "authority.pem")
            authority.write_bytes(endpoint.authority_pem or b"")
            return _play.play(
                pickle.loads(job.pickled_mind),
                server=f"https://{endpoint.address}" if endpoint.tls else endpoint.address,
                # Never None, which would read this node's environment.
                token=endpoint.token,
                ca=authority if endpoint.authority_pem else "",
                stop=self._stop,
                **job.terms,
            )
