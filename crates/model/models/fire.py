"""A forest fire crosses the forest only if more than 59% of the ground has trees."""

from enum import Enum

from ecotone.model import Cell, Grid, World, at_once, chance, each_tick, look, mean, measure, param, setup, stop


class Cover(Enum):
    BARE = "tan"
    TREE = "green"
    BURNING = "red"
    ASH = "black"


class Plot(Cell):
    cover: Cover = Cover.BARE

    @look
    def colour(self) -> str:
        return self.cover.value


class Forest(World[Plot]):
    side: int = param(128, low=2, high=10_000)
    density: float = param(0.6, low=0, high=1)
    space = Grid(side, side, neighbours=4)


@setup
def plant(world: Forest) -> None:
    for plot in world.cells:
        if chance(world.density):
            plot.cover = Cover.BURNING if plot.x == 0 else Cover.TREE


@at_once
def burn(plot: Plot) -> None:
    match plot.cover:
        case Cover.BURNING:
            plot.cover = Cover.ASH
        case Cover.TREE if any(other.cover is Cover.BURNING for other in plot.neighbours):
            plot.cover = Cover.BURNING


@each_tick
def go_out(world: Forest) -> None:
    if not any(plot.cover is Cover.BURNING for plot in world.cells):
        stop("the fire is out")


@measure
def burned(world: Forest) -> float:
    return mean(plot.cover is Cover.ASH for plot in world.cells if plot.cover is not Cover.BARE)


@measure
def crossed(world: Forest) -> bool:
    return any(world.cell(world.side - 1, y).cover is Cover.ASH for y in range(world.side))
