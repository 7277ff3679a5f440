"""The two kinds of mind."""

from collections.abc import Callable
from functools import partial
from types import FunctionType
from typing import TypeAlias, TypeVar

from ._decision import Decision
from ._decision_table import DecisionTable
from ._percept import Percept
from ._percept_table import PerceptTable

Mind: TypeAlias = Callable[[Percept], Decision | None] | Callable[[PerceptTable], DecisionTable | None]
"""Any callable from a percept to a decision, or if `vectorised` from a table to a table. None carries on."""

_Answer = TypeVar("_Answer", bound=DecisionTable | None)


def vectorised(mind: Callable[[PerceptTable], _Answer]) -> Callable[[PerceptTable], _Answer]:
    """Marks a mind that is called once a tick for each species, with all the agents that are due."""
    # A function keeps its identity, so that pickle still finds it by name. A method cannot take the mark itself.
    marked = mind if isinstance(mind, FunctionType) else partial(mind)
    vars(marked)["_ecotone_vectorised"] = True
    return marked


def is_vectorised(mind: Mind) -> bool:
    return hasattr(mind, "_ecotone_vectorised")


def set_pace(mind: Mind, every_ticks: int) -> None:
    """Gives a mind that was trained at one pace its default for `play(every_ticks=...)`."""
    vars(mind)["_ecotone_every_ticks"] = every_ticks


def pace_of(mind: Mind) -> int:
    return getattr(mind, "_ecotone_every_ticks", 0)


def name_of(mind: Mind) -> str:
    """Leaves out the module, which is `__main__` in one process and not in another."""
    while isinstance(mind, partial):
        mind = mind.func
    return getattr(mind, "__qualname__", type(mind).__qualname__)[:48]
