"""Links, and the generators' counts."""

from ecotone.model import *


class Node(Agent):
    pass


class Chance(Link[Node]):
    pass


class Ring(Link[Node]):
    pass


class Hub(Link[Node]):
    pass


class Follows(DirectedLink[Node]):
    weight: float = 1.0


@setup
def start(world: World) -> None:
    nodes = [spawn(Node) for _ in range(300)]
    random_network(Chance, nodes, 0.05)
    small_world_network(Ring, nodes, 4, 0.2)
    scale_free_network(Hub, nodes, 2)
    assert abs(len(world.links(Chance)) - 0.05 * 300 * 299 / 2) < 190
    assert len(world.links(Ring)) == 600 and len(world.links(Hub)) == 2 * 298
    assert 80 < sum(2 < abs(link.source.id - link.target.id) < 298 for link in world.links(Ring)) < 160
    assert max(len(node.linked(Hub)) for node in nodes) > 20
    one, other = nodes[0], nodes[1]
    link = connect(Follows, one, other, weight=2)
    assert one.link_to(Follows, other) is link and other.link_to(Follows, one) is None
    assert one.linked(Follows) == [other] and other.linked(Follows) == []
    assert other.linked(Follows, incoming=True) == [one]


@at_once
def wear(link: Follows) -> None:
    link.weight -= 1
    if link.weight == 0:
        link.remove()


@each_tick
def check(world: World) -> None:
    assert len(world.links(Follows)) == len(world.agents(Node)[0].links(Follows)) == 2 - world.tick
    if world.tick == 2:
        stop("passed")
