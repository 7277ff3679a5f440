"""The discrete actions. Each aims at the nearest thing of its kind."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._decision_table import DecisionTable
from .._enums import ActionKind
from .._percept_table import Floats, Ids, PerceptTable

ACTION_NAMES = (
    "carry_on",
    "rest",
    "walk_ahead",
    "walk_left",
    "walk_right",
    "walk_back",
    "graze",
    "drink",
    "hunt",
    "flee",
    "hide",
    "court",
    "flock",
)


class _Choice(NamedTuple):
    kind: ActionKind
    point: Floats | None = None
    target: Ids | None = None


class DiscreteActions:
    """What each action would mean for each agent of a table."""

    def __init__(self, table: PerceptTable) -> None:
        left = table.heading[:, ::-1] * np.array([-1, 0, 1], np.float32)
        self._table = table
        self._choices = [
            _Choice(ActionKind.NONE),
            _Choice(ActionKind.REST),
            *(_Choice(ActionKind.WALK, way) for way in (table.heading, left, -left, -table.heading)),
            _Choice(ActionKind.GRAZE, table.plant),
            _Choice(ActionKind.DRINK, np.where(np.isnan(table.water), table.last_drink, table.water)),
            _Choice(ActionKind.HUNT, target=table.prey.id),
            _Choice(ActionKind.FLEE, table.threat.position),
            _Choice(ActionKind.HIDE, table.burrow),
            _Choice(ActionKind.COURT, target=table.mate.id),
            _Choice(ActionKind.FLOCK),
        ]
        legal = table.world.species[table.species].actions | {ActionKind.NONE}
        self._possible = np.zeros((len(table), len(ACTION_NAMES)), np.bool_)
        for column, choice in zip(self._possible.T, self._choices, strict=True):
            column[:] = choice.kind in legal
            if choice.point is not None:
                column &= ~np.isnan(choice.point[:, 0])
            if choice.target is not None:
                column &= choice.target != 0

    def masks(self) -> NDArray[np.int8]:
        """1 where the species can take the action, and the agent has something to aim it at."""
        return self._possible.astype(np.int8)

    def decide(self, actions: ArrayLike) -> DecisionTable:
        """An action that is masked carries on."""
        chosen = np.asarray(actions)
        table = self._table
        if chosen.shape != (len(table),) or chosen.dtype.kind not in "iu":
            raise ValueError(f"expected {len(table)} whole numbers as actions, got {chosen.dtype} {chosen.shape}")
        if (wrong := chosen[(chosen < 0) | (chosen >= len(ACTION_NAMES))]).size:
            raise ValueError(f"actions run from 0 to {len(ACTION_NAMES) - 1}, and {wrong[0]} is not one")
        decisions = DecisionTable(table)
        for number, (name, choice) in enumerate(zip(ACTION_NAMES, self._choices, strict=True)):
            rows = (chosen == number) & self._possible[:, number]
            if choice.kind not in (ActionKind.WALK, ActionKind.FLEE):
                # Starting afresh would break off a meal or a chase, so a policy could never simply keep to its choice.
                rows &= table.doing != choice.kind.value
            decisions.act(
                choice.kind, rows, point=choice.point, target=choice.target, because=f"its policy chose {name}"
            )
        return decisions
