"""The four policies of a claim."""

from ecotone.model import *


class Seat(Cell):
    pass


class Hall(World[Seat]):
    space = Grid(4, 2, single=True)
    lucky: list[int] = up_to(3, [0, 0, 0])


class Guest(Agent[Seat]):
    lot: Claim[Seat] = Claim("random")
    auction: Claim[Seat] = Claim("highest")
    dash: Claim[Seat] = Claim("alone")
    push: Claim[Seat] = Claim("joint")


@setup
def start(world: Hall) -> None:
    for x in range(3):
        spawn(Guest, at=world.cell(x, 0))


@at_once
def want(me: Guest, world: Hall) -> None:
    best_seat = world.cell(3, 1)
    me.lot.make(best_seat)
    me.auction.make(best_seat, bid=me.id % 3)
    me.dash.make(best_seat if me.id < 3 else me.cell)
    me.push.make(best_seat, bid=me.id)
    # All move along together, which needs no empty cell.
    me.move_to(world.cell((me.x + 1) % 3, 0))


@each_tick
def check(world: Hall) -> None:
    guests = world.agents(Guest)
    winners = [guest for guest in guests if guest.lot.won]
    assert len(winners) == 1
    world.lucky[winners[0].id - 1] += 1
    assert [guest.id for guest in guests if guest.auction.won] == [2]
    assert [guest.id for guest in guests if guest.dash.won] == [3]
    assert all(guest.push.won is world.cell(3, 1) and guest.push.total == 6 for guest in guests)
    assert len(world.empty_cells) == 5 and choice(world.empty_cells).empty
    if world.tick == 60:
        assert min(world.lucky) > 8
        stop("passed")
