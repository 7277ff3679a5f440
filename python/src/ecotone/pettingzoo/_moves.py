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


class _Move(NamedTuple):
    kind: ActionKind
    point: Floats | None = None
    target: Ids | None = None


class Moves:
    """What each action would mean for each agent of a table."""

    def __init__(self, table: PerceptTable) -> None:
        left = table.heading[:, ::-1] * np.array([-1, 0, 1], np.float32)
        self._table = table
        self._moves = [
            _Move(ActionKind.NONE),
            _Move(ActionKind.REST),
            *(_Move(ActionKind.WALK, way) for way in (table.heading, left, -left, -table.heading)),
            _Move(ActionKind.GRAZE, table.plant),
            _Move(ActionKind.DRINK, np.where(np.isnan(table.water), table.last_drink, table.water)),
            _Move(ActionKind.HUNT, target=table.prey.id),
            _Move(ActionKind.FLEE, table.threat.position),
            _Move(ActionKind.HIDE, table.burrow),
            _Move(ActionKind.COURT, target=table.mate.id),
            _Move(ActionKind.FLOCK),
        ]
        legal = table.world.species[table.species].actions | {ActionKind.NONE}
        self._possible = np.zeros((len(table), len(ACTION_NAMES)), np.bool_)
        for column, move in zip(self._possible.T, self._moves, strict=True):
            column[:] = move.kind in legal
            if move.point is not None:
                column &= ~np.isnan(move.point[:, 0])
            if move.target is not None:
                column &= move.target != 0

    def masks(self) -> NDArray[np.int8]:
        """1 where the species can take the action, and the agent has something to aim it at."""
        return self._possible.astype(np.int8)

    def decide(self, actions: ArrayLike) -> DecisionTable:
        """An action that is masked carries on."""
        chosen, table = np.asarray(actions), self._table
        if chosen.shape != (len(table),) or chosen.dtype.kind not in "iu":
            raise ValueError(f"expected {len(table)} whole numbers as actions, got {chosen.dtype} {chosen.shape}")
        if (wrong := chosen[(chosen < 0) | (chosen >= len(ACTION_NAMES))]).size:
            raise ValueError(f"actions run from 0 to {len(ACTION_NAMES) - 1}, and {wrong[0]} is not one")
        decisions = DecisionTable(table)
        for number, (name, move) in enumerate(zip(ACTION_NAMES, self._moves, strict=True)):
            rows = (chosen == number) & self._possible[:, number]
            if move.kind not in (ActionKind.WALK, ActionKind.FLEE):
                # Starting afresh would break off a meal or a chase, so a policy could never simply keep to its choice.
                rows &= table.doing != move.kind.value
            decisions.act(move.kind, rows, point=move.point, target=move.target, because=f"its policy chose {name}")
        return decisions
