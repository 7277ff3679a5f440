"""Each hexagon of a torus has six neighbours, and rings of six more."""

from ecotone.model import *


class Comb(Cell):
    pass


class Hive(World[Comb]):
    space = HexGrid(9, 8, wraps=True)


@at_once
def count(cell: Comb) -> None:
    assert len(cell.neighbours) == 6 and len(cell.around(2)) == 18 and len(cell.within_steps(3)) == 36
    assert all(cell in other.neighbours and cell.distance(other) == 1 for other in cell.neighbours)


@each_tick
def check() -> None:
    stop("passed")
