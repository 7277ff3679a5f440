"""The rules of src/bin/wolf-sheep.rs: an animal takes a random step, eats what shares its cell, starves or breeds."""

import math

from ecotone.model import Agent, Cell, Grid, World, chance, choice, in_turn, param, randrange, setup, spawn, uniform

REGROWTH = 30


class Patch(Cell):
    grown_at: int = 0


class Pasture(World[Patch]):
    animals: int = param(150_000, low=1, high=5_000_000)
    space = Grid(math.ceil(math.sqrt(animals / 0.09)), math.ceil(math.sqrt(animals / 0.09)), wraps=True)


class Animal(Agent[Patch]):
    energy: float

    def wander(self) -> None:
        if chance(8 / 9):
            self.move_to(choice(self.cell.neighbours))

    def live(self, meal: float, fertility: float) -> None:
        self.energy += meal - 1
        if self.energy < 0:
            self.die("hunger")
        elif chance(fertility):
            self.energy /= 2
            spawn(type(self), at=self.cell, energy=self.energy)


class Sheep(Animal):
    pass


class Wolf(Animal):
    pass


@setup
def stock(world: Pasture) -> None:
    for patch in world.cells:
        patch.grown_at = max(0, randrange(REGROWTH * 3 // 2) - REGROWTH // 2)
    for number in range(world.animals):
        if number % 3 == 0:
            spawn(Wolf, at=choice(world.cells), energy=uniform(1, 40))
        else:
            spawn(Sheep, at=choice(world.cells), energy=uniform(1, 8))


@in_turn
def graze(me: Sheep, world: Pasture) -> None:
    me.wander()
    is_grown = me.cell.grown_at < world.tick
    if is_grown:
        me.cell.grown_at = world.tick - 1 + REGROWTH
    me.live(4 * is_grown, 0.04)


@in_turn
def hunt(me: Wolf) -> None:
    me.wander()
    meal = 0
    for prey in me.cell.agents(Sheep):
        prey.die("eaten")
        meal = 20
        break
    me.live(meal, 0.05)
