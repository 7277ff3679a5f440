"""Waits that Ctrl-C can break.

On Windows a signal does not wake a thread that waits for a lock, a pipe or a process, so its handler runs only once
the wait is over. Every long wait is therefore made of short ones.
"""

import queue
from contextlib import suppress
from typing import TypeVar

SLICE_SECONDS = 0.1

_Item = TypeVar("_Item")


def take(items: queue.SimpleQueue[_Item]) -> _Item:
    while True:
        with suppress(queue.Empty):
            return items.get(timeout=SLICE_SECONDS)
