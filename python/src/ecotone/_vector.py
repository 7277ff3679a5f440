"""Positions and directions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from struct import Struct
from typing import NamedTuple

from ._proto import world_pb2


class Vector(NamedTuple):
    """x is east, y up and z north, in tiles. The operators are those of a vector, and not of a tuple."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0

    def __add__(self, other: Vector) -> Vector:  # type: ignore[override]
        return Vector(self.x + other[0], self.y + other[1], self.z + other[2])

    def __sub__(self, other: Vector) -> Vector:
        return Vector(self.x - other[0], self.y - other[1], self.z - other[2])

    def __mul__(self, factor: float) -> Vector:  # type: ignore[override]
        return Vector(self.x * factor, self.y * factor, self.z * factor)

    def __rmul__(self, factor: float) -> Vector:  # type: ignore[override]
        return self * factor

    def __truediv__(self, divisor: float) -> Vector:
        return Vector(self.x / divisor, self.y / divisor, self.z / divisor)

    def __neg__(self) -> Vector:
        return self * -1.0

    def length(self) -> float:
        """In all three dimensions."""
        return math.hypot(*self)

    def unit(self) -> Vector:
        """The same direction with length 1. The zero vector stays as it is."""
        return self / (self.length() or 1.0)

    def distance_to(self, other: Vector) -> float:
        """On the map, ignoring height, since plants, water and burrows have none."""
        return math.hypot(self.x - other[0], self.z - other[2])

    def turned(self, degrees: float) -> Vector:
        """Turned to the left as seen from above: from east towards north."""
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        return Vector(self.x * cos - self.z * sin, self.y, self.x * sin + self.z * cos)


ZERO = Vector()
EAST = Vector(1.0, 0.0, 0.0)
# In a table, this stands for a point that is absent.
NOWHERE = Vector(math.nan, math.nan, math.nan)
VECTOR_STRUCT = Struct("<3f")


def optional_point(numbers: Sequence[float]) -> Vector | None:
    return None if math.isnan(numbers[0]) else Vector(*numbers)


def read_vector(message: world_pb2.Vector) -> Vector:
    return Vector(message.x, message.y, message.z)
