"""Queries on a torus, against looking at everybody."""

import math

from ecotone.model import *


class Sky(World):
    space = Plane(40, 30, wraps=True)


class Bird(Agent):
    seen: int = 0
    expected: int = 0


@setup
def start(world: Sky) -> None:
    for _ in range(150):
        spawn(Bird, at=world.random_point(), heading=uniform(0, 360))
    bird = spawn(Bird, at=(39.5, 0.5), heading=90)
    bird.forward(1)
    assert bird.position == Vector(0.5, 0.5) and bird.towards((39.5, 29.5)) == Vector(-1, -1)
    bird.face((0.5, 29))
    assert bird.heading == 180
    bird.leave()
    assert not bird.placed and bird not in world.near(Bird, (0.5, 0.5), 1)
    bird.move_to((3, 4))


@in_turn
def look_round(me: Bird, world: Sky) -> None:
    me.turn(uniform(-30, 30))
    me.forward(2)
    others = [bird for bird in world.agents(Bird) if bird is not me]
    assert me.near(Bird, 4) == [bird for bird in others if me.distance(bird) <= 4]
    assert me.nearest(Bird, 3) == sorted(others, key=lambda bird: me.distance(bird))[:3]
    ahead = [bird for bird in me.near(Bird, 6) if abs((me.towards(bird).heading - me.heading + 180) % 360 - 180) <= 45]
    assert me.in_cone(Bird, 6, 90) == ahead
    ways = [(bird, me.towards(bird).turned(-me.heading)) for bird in others]
    hit = [(way.y, bird) for bird, way in ways if 0 <= way.y <= 8 and math.fabs(way.x) <= 1]
    assert me.along(Bird, 8, width=2) == [bird for _, bird in sorted(hit, key=lambda pair: pair[0])]


@in_turn
def expect(me: Bird) -> None:
    me.expected = len(me.near(Bird, 5))


@at_once
def fly(me: Bird) -> None:
    me.seen = len(me.near(Bird, 5))
    me.forward(7)


@each_tick
def check(world: Sky) -> None:
    assert all(bird.seen == bird.expected for bird in world.agents(Bird))
    assert mean(bird.seen for bird in world.agents(Bird)) > 5
    if world.tick == 3:
        stop("passed")
