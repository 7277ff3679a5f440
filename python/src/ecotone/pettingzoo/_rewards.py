"""What a step has earned an agent, by component."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .._enums import Flag
from .._percept_table import PerceptTable

DEFAULT_WEIGHTS = {"alive": 0.01, "food": 1.0, "water": 1.0, "litter": 1.0, "death": -1.0}


class AgentState(NamedTuple):
    hunger: float
    thirst: float
    pregnant: bool


def choose_weights(changes: Mapping[str, float]) -> dict[str, float]:
    if unknown := sorted(changes.keys() - DEFAULT_WEIGHTS.keys()):
        raise ValueError(f"there is no reward called {unknown[0]!r}: choose from {', '.join(DEFAULT_WEIGHTS)}")
    return {name: float(changes.get(name, weight)) for name, weight in DEFAULT_WEIGHTS.items()}


def agent_states(table: PerceptTable) -> dict[int, AgentState]:
    # Boids neither eat nor drink.
    hunger, thirst = (table.needs.get(need, np.zeros(len(table))).tolist() for need in ("hunger", "thirst"))
    rows = map(AgentState, hunger, thirst, table.has(Flag.PREGNANT).tolist())
    return dict(zip(table.agent.tolist(), rows, strict=True))


def reward_components(before: AgentState | None, after: AgentState | None, seconds: float) -> dict[str, float]:
    """A state is None where the agent was not yet there, or is no more."""
    if before is None or after is None:
        return {"alive": 0.0, "food": 0.0, "water": 0.0, "litter": 0.0, "death": float(before is not None)}
    return {
        "alive": seconds,
        # Signed, so that going hungry in order to eat again earns nothing.
        "food": before.hunger - after.hunger,
        "water": before.thirst - after.thirst,
        "litter": float(before.pregnant and not after.pregnant),
        "death": 0.0,
    }
