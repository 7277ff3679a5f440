"""Conway's Game of Life, from a random soup or from the R-pentomino."""

from ecotone.model import Cell, Grid, World, at_once, chance, measure, param, setup

R_PENTOMINO = """
    .##
    ##.
    .#.
"""


class Square(Cell):
    alive: bool = False


class Board(World[Square]):
    side: int = param(100, low=4, high=10_000)
    density: float = param(0.2, low=0, high=1)  # At 0 it starts from the R-pentomino.
    space = Grid(side, side, wraps=True)


@setup
def sow(world: Board) -> None:
    for square in world.cells:
        square.alive = chance(world.density)
    if world.density == 0:
        for square, letter in world.drawing(R_PENTOMINO, at=(world.side // 2, world.side // 2)):
            square.alive = letter == "#"


@at_once
def live(square: Square) -> None:
    neighbours = sum(other.alive for other in square.neighbours)
    square.alive = neighbours == 3 or (square.alive and neighbours == 2)


@measure
def alive(world: Board) -> int:
    return sum(square.alive for square in world.cells)
