"""The fields of a body that have an array of their own in a table, such as `needs`.

Records never change, so every new field is such a column. hatch_build.py lists them from agent.proto.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._proto import agent_pb2
from ._proto.columns import COLUMN_KINDS
from ._vector import NOWHERE, Vector, optional_point, read_vector
from ._world import Species


class Column(ABC):
    """Converts one field between its four forms. A server that is older than the field sends no data for it."""

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def array(self, data: bytes, rows: int, species: Species) -> Any:
        """The field of a `PerceptTable`."""

    @abstractmethod
    def values(self, data: bytes, rows: int, species: Species) -> Iterator[Any]:
        """The field of each `Percept`."""

    @abstractmethod
    def pack(self, values: Sequence[Any], species: Species) -> bytes:
        """Undoes `values`."""

    @abstractmethod
    def read(self, body: agent_pb2.Body, species: Species) -> Any:
        """The field of one `Percept`, from a plain message."""


class NamedColumn(Column):
    """Numbers whose names are in the field of `Species` that is called the same."""

    def array(self, data: bytes, rows: int, species: Species) -> dict[str, NDArray[np.float32]]:
        names = getattr(species, self.name)
        return dict(zip(names, np.frombuffer(data, "<f4").reshape(rows, len(names)).T, strict=True))

    def values(self, data: bytes, rows: int, species: Species) -> Iterator[dict[str, float]]:
        # Each `zip` takes as many numbers off the one iterator as there are names.
        numbers = iter(np.frombuffer(data, "<f4").tolist())
        return map(dict, map(zip, repeat(getattr(species, self.name), rows), repeat(numbers)))

    def pack(self, values: Sequence[dict[str, float]], species: Species) -> bytes:
        names = getattr(species, self.name)
        return np.array([value[name] for value in values for name in names], "<f4").tobytes()

    def read(self, body: agent_pb2.Body, species: Species) -> dict[str, float]:
        return dict(zip(getattr(species, self.name), getattr(body, self.name), strict=True))


class NumberColumn(Column):
    def array(self, data: bytes, rows: int, species: Species) -> NDArray[np.float32]:
        return np.frombuffer(data or self.pack([0.0] * rows, species), "<f4")

    def values(self, data: bytes, rows: int, species: Species) -> Iterator[float]:
        return iter(self.array(data, rows, species).tolist())

    def pack(self, values: Sequence[float], species: Species) -> bytes:
        return np.array(values, "<f4").tobytes()

    def read(self, body: agent_pb2.Body, species: Species) -> float:
        return float(getattr(body, self.name))


class PointColumn(Column):
    def array(self, data: bytes, rows: int, species: Species) -> NDArray[np.float32]:
        return np.frombuffer(data or self.pack([None] * rows, species), "<f4").reshape(rows, 3)

    def values(self, data: bytes, rows: int, species: Species) -> Iterator[Vector | None]:
        return map(optional_point, self.array(data, rows, species).tolist())

    def pack(self, values: Sequence[Vector | None], species: Species) -> bytes:
        return np.array([point or NOWHERE for point in values], "<f4").tobytes()

    def read(self, body: Any, species: Species) -> Vector | None:
        return read_vector(getattr(body, self.name)) if body.HasField(self.name) else None


_KINDS: dict[str, type[Column]] = {"named": NamedColumn, "number": NumberColumn, "point": PointColumn}
COLUMNS = {name: _KINDS[kind](name) for name, kind in COLUMN_KINDS.items()}
