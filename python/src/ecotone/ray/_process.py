"""One agent process on Ray: its actor, and the driver's handle to it."""

from __future__ import annotations

import logging
import pickle
import threading
import time
from dataclasses import dataclass
from typing import Any

import ray  # type: ignore[import-not-found, unused-ignore]

from .. import _play
from .._errors import UnreachableError
from .._finder import WorldFinder
from .._options import PlayOptions

log = logging.getLogger("ecotone")

# After so long without a place for an actor, the user is told.
PLACING_SECONDS = 20.0


@dataclass(frozen=True, kw_only=True)
class ProcessSummary(_play.Summary):
    """What one agent process did since its last start."""

    name: str
    node: str
    """The id of the Ray node that it ran on."""
    restarts: int


@dataclass(frozen=True)
class Assignment:
    pickled_mind: bytes
    finder: WorldFinder
    options: PlayOptions


class ProcessHandle:
    """The driver's handle to one agent process. Each restart gives it a new actor."""

    def __init__(self, assignment: Assignment, resources: dict[str, float]) -> None:
        self._assignment = assignment
        self._resources = resources
        self.name = str(assignment.options.name)
        self.restarts = self.false_starts = 0
        self._start()

    def _start(self) -> None:
        # One thread plays, and the other hears `leave`. Ray's own restarts would play again after that.
        remote: Any = ray.remote(AgentProcess)
        self.actor = remote.options(scheduling_strategy="SPREAD", max_concurrency=2, **self._resources).remote()
        self.node = self.actor.node.remote()
        self.result = self.actor.play.remote(self._assignment)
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

    def is_placed(self) -> bool:
        return bool(ray.wait([self.node], timeout=0)[0])

    def warn_if_unplaced(self) -> None:
        if self._warn_at is not None and time.monotonic() > self._warn_at:
            self._warn_at = None
            if not self.is_placed():
                log.warning("%s is waiting for a Ray node with room for %s", self.name, self._resources)

    def end(self) -> None:
        ray.kill(self.actor)

    def last_summary(self) -> ProcessSummary | None:
        try:
            summary, node = ray.get([self.result, self.node])
        except (ray.exceptions.RayActorError, UnreachableError):
            summary = None
        if summary is None:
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

    def play(self, assignment: Assignment) -> _play.Summary | None:
        return _play.play_on(assignment.finder, pickle.loads(assignment.pickled_mind), assignment.options, self._stop)
