"""In turn and at once, orders, intervals, and the newborn."""

from ecotone.model import *


class Ring(World):
    space = Grid(5, 1, wraps=True)
    order: list[int] = up_to(10)
    total: float = 0.0
    thirds: int = 0
    flag: bool = False


class Bead(Agent):
    value: int
    left: int = 0
    gifts: int = 0
    turns: int = 0


@setup
def start(world: Ring) -> None:
    for cell in world.cells:
        spawn(Bead, at=cell, value=cell.x)


@at_once
def shift(me: Bead, world: Ring) -> None:
    west = world.cell(me.x - 1, 0).agents(Bead)[0]
    me.value = west.value
    me.left = me.value  # Its own write.
    west.gifts += 2
    world.total += 0.1 * me.id
    world.flag = True


@in_turn(by=lambda bead: -bead.id)
def line_up(me: Bead, world: Ring) -> None:
    world.order.append(me.id)
    me.turns += 1


@each_tick(every=3)
def count(world: Ring) -> None:
    world.thirds += 1


@each_tick
def check(world: Ring) -> None:
    for bead in world.agents(Bead):
        assert bead.value == bead.left == (bead.x - world.tick) % 5
        assert bead.gifts == 2 * world.tick and bead.turns == world.tick
    assert world.order == [5, 4, 3, 2, 1] and world.flag
    world.order.clear()
    assert world.total == sum(0.1 * number for number in range(1, 6))
    world.total = 0
    assert world.thirds == world.tick // 3
    if world.tick == 7:
        stop("passed")
