"""Minds choose from the tick's opening state, and a failed `require` is an outcome."""

from ecotone.model import *


class Spot(Cell):
    food: bool = False


class Table(World[Spot]):
    space = Grid(3, 1)
    meals: int = 0


class Diner(Agent[Spot]):
    tries: int = 0

    @percept
    def plates(self) -> list[Spot]:
        return [spot for spot in self.cell.neighbours if spot.food]

    @action
    def eat(self, spot: Spot, world: Table) -> None:
        self.tries += 1
        require(spot.food, "too late")
        spot.food = False
        world.meals += 1

    @action
    def sulk(self) -> None:
        self.tries += 100

    @mind
    def think(self) -> None:
        if self.outcome == "too late":
            self.sulk()
        for spot in self.plates:
            self.eat(spot)
            self.sulk()


@setup
def start(world: Table) -> None:
    world.cell(1, 0).food = True
    spawn(Diner, at=world.cell(0, 0))
    spawn(Diner, at=world.cell(2, 0))


@each_tick
def check(world: Table) -> None:
    assert world.meals == 1
    assert sorted(diner.tries for diner in world.agents(Diner)) == ([1, 1] if world.tick == 1 else [1, 101])
    if world.tick == 1:
        assert sum(diner.outcome == "done" for diner in world.agents(Diner)) == 1
    if world.tick == 3:
        stop("passed")
