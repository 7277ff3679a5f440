"""The seeds of an environment's episodes, and of its copies'."""

from __future__ import annotations

import os
import secrets
import weakref
from random import Random


class Seeds:
    """Every copy has a sequence of its own, which follows from the original's seed and the order of copying."""

    def __init__(self, seed: int | str | None) -> None:
        self._start(seed)
        if seed is not None:
            _seeded.add(self)

    def next(self) -> int:
        return secrets.randbits(32) if self._seed is None else self._random.getrandbits(32)

    def seed_for_copy(self) -> str | None:
        """It leaves this sequence as it is."""
        self._copies += 1
        return None if self._seed is None else f"{self._seed}/copy {self._copies}"

    def _start(self, seed: int | str | None) -> None:
        self._seed = seed
        self._random = Random(seed)
        self._copies = 0
        self._forks = 0


# A fork copies them all without asking, and that is how vector wrappers start their workers on Linux.
_seeded: weakref.WeakSet[Seeds] = weakref.WeakSet()


def _count_fork() -> None:
    for seeds in list(_seeded):
        seeds._forks += 1


def _start_anew_in_child() -> None:
    for seeds in list(_seeded):
        seeds._start(f"{seeds._seed}/fork {seeds._forks}")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_count_fork, after_in_child=_start_anew_in_child)
