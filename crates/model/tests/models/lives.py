"""Births, deaths, references to the dead, and enough turnover for rows to be freed."""

from ecotone.model import *


class Nest(Cell):
    owner: "Animal | None" = None


class Field(World[Nest]):
    space = Grid(8, 8)
    reached: bool = False


class Animal(Agent[Nest]):
    energy: float = 1.0
    age: int = 0
    parent_id: int = 0
    friend: "Animal | None" = None
    friend_id: int = 0
    known: "list[Animal]" = up_to(3)

    def noise(self) -> int:
        return 1


class Mouse(Animal):
    pass


class Cat(Animal):
    energy = 5.0

    def noise(self) -> int:
        return super().noise() + 10


class Kin(Link[Animal]):
    ids: tuple[int, int]


@setup
def start(world: Field) -> None:
    for _ in range(400):
        spawn(Mouse, at=choice(world.cells))
    cat = spawn(Cat, at=world.cell(0, 0))
    assert cat.energy == 5 and cat.id == 401
    assert sum(animal.noise() for animal in world.agents(Animal)) == 411


@at_once
def breed(me: Mouse) -> None:
    me.age += 1
    if me.age == 1:
        spawn(Mouse, at=me.cell, parent_id=me.id)


@in_turn
def age(me: Mouse, world: Field) -> None:
    assert me.age > 0, "the newborn first act at the next tick"
    if me.age == 2:
        me.die("old age")
        world.reached = True
    other = choice(world.agents(Animal))
    me.friend, me.friend_id = other, other.id
    me.known.append(other)
    me.move_to(choice(me.cell.neighbours))
    me.cell.owner = me
    if other is not me and not me.link_to(Kin, other):
        connect(Kin, me, other, ids=(me.id, other.id))


@in_turn
def hunt(me: Cat, world: Field) -> None:
    prey = world.agents(Mouse)[-1]
    me.friend = prey
    prey.die("eaten")
    me.energy += prey.energy
    assert me.friend is None and not prey.alive and prey not in prey.cell.agents(Mouse)


@each_tick
def check(world: Field) -> None:
    assert not world.reached and world.agents(Cat)[0].energy == 5 + world.tick
    young = [mouse.parent_id for mouse in world.agents(Mouse) if mouse.age == 0]
    assert young == sorted(young) and len(young) == 400 - world.tick
    ids = [animal.id for animal in world.agents(Animal)]
    for mouse in world.agents(Mouse):
        assert (mouse.friend.id == mouse.friend_id) if mouse.friend else (mouse.friend_id not in ids)
        assert mouse.known == ([mouse.friend] if mouse.friend else [])
        assert mouse in mouse.cell.agents(Mouse)
        assert [link.other(mouse) for link in mouse.links(Kin)] == mouse.linked(Kin)
    assert all(link.ids == (link.source.id, link.target.id) for link in world.links(Kin))
    assert sum(len(nest.agents(Animal)) for nest in world.cells) == len(ids)
    assert all(nest.owner is None or nest.owner.alive for nest in world.cells)
    if world.tick == 8:
        stop("passed")
