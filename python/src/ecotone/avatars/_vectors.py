"""Vectors from the user, and rotations."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from .._proto import world_pb2
from .._vector import Vector

Triple = Iterable[float]


def write_vector(triple: Triple, what: str) -> world_pb2.Vector:
    try:
        x, y, z = triple
        return world_pb2.Vector(x=x, y=y, z=z)
    except (TypeError, ValueError):
        raise TypeError(f"{what} is three numbers, (x, y, z), and not {triple!r:.80}") from None


def axes_of(rotation: Vector) -> NDArray[np.float64]:
    """The rows are the right, the up and the ahead of something so turned: about z, then x, then y."""
    (sin_x, sin_y, sin_z), (cos_x, cos_y, cos_z) = np.sin(np.radians(rotation)), np.cos(np.radians(rotation))
    roll = np.array([[cos_z, sin_z, 0], [-sin_z, cos_z, 0], [0, 0, 1]])
    pitch = np.array([[1, 0, 0], [0, cos_x, sin_x], [0, -sin_x, cos_x]])
    yaw = np.array([[cos_y, 0, -sin_y], [0, 1, 0], [sin_y, 0, cos_y]])
    return np.asarray(roll @ pitch @ yaw)
