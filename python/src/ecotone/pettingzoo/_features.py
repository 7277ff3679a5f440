"""Percepts as vectors of a fixed length. Directions are relative to the agent's heading, and nothing is absolute."""

import numpy as np

from .._enums import ActionKind, Flag
from .._percept_table import Floats, PerceptTable
from .._world import Species

# Spelled out, because a member added to an enum must not change what a trained policy is fed.
FLAGS = ("female", "juvenile", "pregnant", "ready", "hidden", "airborne")
DOINGS = ("rest", "walk", "graze", "drink", "hunt", "flee", "hide", "court", "flock")
THINGS = ("threat", "prey", "mate", "kin", "plant", "water", "burrow", "last_drink")
# The distance in tiles at which a thing's nearness is a half.
HALF_NEAR = 4.0


def feature_names(species: Species) -> tuple[str, ...]:
    return (
        *species.needs,
        *FLAGS,
        *(f"doing_{doing}" for doing in DOINGS),
        "failed",
        *(f"{thing}_{aspect}" for thing in THINGS for aspect in ("nearness", "ahead", "left")),
    )


def observe(table: PerceptTable) -> Floats:
    """One row of `feature_names` for each agent, all from -1 to 1."""
    kin = table.nearest(table.animals.species == list(table.world.species).index(table.species))
    animals = [table.threat, table.prey, table.mate, kin]
    places = np.stack([*(seen.position for seen in animals), table.plant, table.water, table.burrow, table.last_drink])
    distance = table.distance_to(places)
    towards = (places - table.position) / np.maximum(distance, 1e-6)[..., None]
    east, north = table.heading[:, 0], table.heading[:, 2]
    aspects = [
        HALF_NEAR / (HALF_NEAR + distance),
        towards[..., 0] * east + towards[..., 2] * north,
        towards[..., 2] * east - towards[..., 0] * north,
    ]
    columns = [
        *table.needs.values(),
        *(table.has(Flag[flag.upper()]) for flag in FLAGS),
        *(table.doing == ActionKind[doing.upper()].value for doing in DOINGS),
        table.failed(),
        *(aspect[thing] for thing in range(len(THINGS)) for aspect in aspects),
    ]
    features = np.array(columns, np.float32).T.copy()
    features[np.isnan(features)] = 0
    return features.clip(-1, 1)
