"""Agents, links and a time series from files."""

from enum import Enum, auto

from ecotone.model import *


class Job(Enum):
    FARMER = auto()
    SMITH = auto()


class Village(World):
    space = Plane(10, 10)
    rain: float = series("rain.csv")


class Person(Agent):
    name: str
    job: Job
    savings: float | None = None


class Owes(DirectedLink[Person]):
    amount: int


@setup
def start(world: Village) -> None:
    ana, bo = spawn_from(Person, "people.csv")[0], world.agents(Person)[1]
    connect_from(Owes, "debts.csv", by=Person.name)
    assert (ana.name, ana.job, ana.savings, ana.position) == ("Ana", Job.SMITH, 2.5, Vector(1, 2.5))
    assert bo.savings is None and bo.name == "Bø, the elder"
    assert [(link.source, link.target, link.amount) for link in world.links(Owes)] == [(bo, ana, 7)]


@each_tick
def check(world: Village) -> None:
    assert world.rain == [0.5, 0.5, 2.0, 2.0][world.tick - 1]
    if world.tick == 4:
        stop("passed")
