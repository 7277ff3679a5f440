"""Neighbourhoods, drawings, rays, diffusion and distance fields."""

import math

from ecotone.model import *

ROOM = """
    .....
    .###.
    .#E..
    .###.
    .....
"""


class Tile(Cell):
    wall: bool = False
    scent: float = 0.0
    steps: float = 0.0


class Room(World[Tile]):
    space = Grid(5, 5)


@setup
def start(world: Room) -> None:
    for tile, letter in world.drawing(ROOM):
        tile.wall = letter == "#"
    middle = world.cell(2, 2)
    assert [(tile.x, tile.y) for tile in world.cell(0, 0).neighbours] == [(1, 0), (0, 1), (1, 1)]
    assert (len(middle.around(2)), len(middle.within(2)), len(middle.within(1, centre=True))) == (24, 12, 5)
    assert [tile.x for tile in middle.ray(1, 0, 9)] == [3, 4] and middle.offset(3, 0) is None
    distance_field(Tile.steps, [middle], [tile for tile in world.cells if tile.wall])
    assert (world.cell(4, 2).steps, world.cell(0, 2).steps, world.cell(1, 1).steps) == (2, 10, math.inf)
    middle.scent = 60


@each_tick
def check(world: Room) -> None:
    diffuse(Tile.scent, 0.5, decay=0.1)
    if world.tick == 1:
        assert world.cell(2, 2).scent == 27 and all(tile.scent == 3.375 for tile in world.cell(2, 2).neighbours)
    assert math.isclose(sum(tile.scent for tile in world.cells), 60 * 0.9**world.tick)
    if world.tick == 10:
        stop("passed")
