"""Mesa's PdGrid, with its "Simultaneous" schedule: scores add up, and nobody plays against itself."""

from ecotone.model import Cell, Grid, World, at_once, chance, measure, param, setup


class Player(Cell):
    cooperates: bool = True
    score: float = 0.0


class Lattice(World[Player]):
    side: int = param(100, low=3, high=10_000)
    space = Grid(side, side, wraps=True)


@setup
def deal(world: Lattice) -> None:
    for player in world.cells:
        player.cooperates = chance(0.5)


@at_once
def imitate(me: Player) -> None:
    rival = max(me.neighbours, key=lambda other: other.score)
    if rival.score >= me.score:
        me.cooperates = rival.cooperates


@at_once
def play(me: Player) -> None:
    me.score += (1.0 if me.cooperates else 1.6) * sum(other.cooperates for other in me.neighbours)


@measure
def cooperators(world: Lattice) -> int:
    return sum(player.cooperates for player in world.cells)
