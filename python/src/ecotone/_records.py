"""The records of `PerceptTable` and `Decisions.table` in agent.proto: for NumPy, and their twins for `struct`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from struct import Struct

import numpy as np

from ._percept import Mail, Undelivered

VECTOR = np.dtype(("<f4", (3,)))
VECTOR_STRUCT = Struct("<3f")

BODY = np.dtype(
    [
        ("agent", "<u8"),
        ("action_target", "<u8"),
        ("position", VECTOR),
        ("velocity", VECTOR),
        ("heading", VECTOR),
        ("action_point", VECTOR),
        ("last_drink", VECTOR),
        ("water", VECTOR),
        ("burrow", VECTOR),
        ("age_seconds", "<f4"),
        ("action_id", "<u4"),
        ("flags", "<u4"),
        ("action_kind", "<u2"),
        ("animal_count", "<u2"),
        ("plant_count", "<u2"),
        ("outcome_count", "<u2"),
    ]
)
BODY_STRUCT = Struct("<2Q22f2I4H")

ANIMAL = np.dtype(
    [
        ("id", "<u8"),
        ("position", VECTOR),
        ("velocity", VECTOR),
        ("distance", "<f4"),
        ("flags", "<u2"),
        ("species", "u1"),
        ("roles", "u1"),
    ]
)
ANIMAL_STRUCT = Struct("<Q7fH2B")
CATCHABLE, THREAT, MATE = 1, 2, 4

OUTCOME = np.dtype([("action_id", "<u4"), ("kind", "<u2"), ("status", "<u2")])
OUTCOME_STRUCT = Struct("<I2H")

DECISION = np.dtype(
    [
        ("agent", "<u8"),
        ("target", "<u8"),
        ("point", VECTOR),
        ("action_id", "<u4"),
        ("wake_after_seconds", "<f4"),
        ("reason_arguments", "<f4", (2,)),
        ("reason_code", "<u2"),
        ("action_kind", "<u2"),
    ]
)
DECISION_STRUCT = Struct("<2Q3fI3f2H")


@dataclass(frozen=True)
class Records:
    """The percepts of one species at one tick, as they travel."""

    bodies: bytes
    needs: bytes
    traits: bytes
    animals: bytes
    plants: bytes
    outcomes: bytes
    mail: Mapping[int, Sequence[Mail]]
    undelivered: Mapping[int, Sequence[Undelivered]]
