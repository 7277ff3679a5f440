"""Making avatars, moving them, and what the world refuses."""

import math

import numpy as np
import pytest
from orchards import fleet_in, write_map

from ecotone import Vector, avatars

TREE = Vector(0, 0, 12)


@pytest.fixture
def fleet(tmp_path):
    """Spawners at (0, 0, 0) and (18, 0, 0), and a tree to the north of the first."""
    with fleet_in(write_map(tmp_path, ["A  A", "", "", "", "T"])) as fleet:
        yield fleet


def track(fleet, move):
    places = []
    while move.arrival is None:
        fleet.wait(fleet.world.tick_seconds)
        places.append(move.avatar.position)
    return places


def test_avatars_start_at_a_spawner_or_a_position(fleet):
    assert fleet.spawners == {"Spawner 1": (0, 0, 0), "Spawner 2": (18, 0, 0)}
    assert fleet.types["Tractor"] == avatars.AvatarType(name="Tractor", top_speed=10, cameras=1)
    tractor = fleet.create("one", at="Spawner 2")
    assert (tractor.type, tractor.label, tractor.position, tractor.heading) == ("Tractor", "one", (18, 0, 0), 0)
    robot = fleet.create("two", "robot", at=np.array([4, 9, -2.5]), heading=-90, label="Robbie")
    assert (robot.type, robot.label, robot.position, robot.heading) == ("Robot", "Robbie", (4, 0, -2.5), 270)
    assert not robot.existed


def test_each_of_fives_types_that_moves_does(fleet):
    for index, kind in enumerate(["Tractor", "Robot", "Capsule", "TurtleBot", "Warthog"]):
        avatar = fleet.create(kind, kind, at=(8 * index - 10, 0, -10))
        assert avatar.move_to((8 * index - 10, 0, -5)) == "arrived"
        assert avatar.camera.picture().avatar == kind


def test_a_move_goes_round_a_tree_and_arrives_exactly(fleet):
    tractor = fleet.create("one", at="Spawner 1")
    move = tractor.start_move((0, 7, 24))
    assert (move.arrival, fleet.tick) == (None, 0)
    places = track(fleet, move)
    assert (move.wait(), tractor.position, tractor.speed) == ("arrived", (0, 0, 24), 0)
    # The tree's radius is 2, and a tractor's clearance 2.4.
    assert 4.3 < min(place.distance_to(TREE) for place in places) < 6


def test_a_move_into_a_tree_ends_at_the_nearest_point(fleet):
    tractor = fleet.create("one", at="Spawner 1")
    assert tractor.move_to(TREE) == "nearest"
    assert 4.3 < tractor.position.distance_to(TREE) < 5.5


def test_a_move_to_where_another_stands_is_stuck(fleet):
    tractor, other = fleet.create("one", at="Spawner 1"), fleet.create("two", at="Spawner 2")
    assert tractor.move_to(other.position) == "stuck"
    assert 2.9 < tractor.position.distance_to(other.position) < 7


@pytest.mark.parametrize("avoids", [True, False])
def test_the_collision_flag_decides_whether_it_steers_round_another(fleet, avoids):
    robot = fleet.create("one", "Robot", at="Spawner 1", avoids_avatars=avoids)
    other = fleet.create("two", "Robot", at=(9, 0, 0))
    move = robot.start_move((18, 0, 0))
    gap = min(place.distance_to(other.position) for place in track(fleet, move))
    assert (move.arrival, robot.avoids_avatars) == ("arrived", avoids)
    assert gap > 1.9 if avoids else gap < 0.5


@pytest.mark.parametrize("order", ["move", "stop", "remove"])
def test_a_later_order_replaces_a_move(fleet, order):
    tractor = fleet.create("one", at="Spawner 1")
    move = tractor.start_move((18, 0, 0))
    fleet.wait(1)
    assert (move.arrival, fleet.tick) == (None, 10)
    assert tractor.speed > 0
    {"move": lambda: tractor.start_move((0, 0, -5)), "stop": tractor.stop, "remove": tractor.remove}[order]()
    assert (move.arrival, move.wait(), fleet.tick) == ("replaced", "replaced", 10)


def test_a_refused_move_replaces_nothing(fleet):
    tractor = fleet.create("one", at="Spawner 1")
    move = tractor.start_move((5, 0, 0))
    with pytest.raises(avatars.RefusedError, match=r"^one: .*target"):
        tractor.start_move((math.nan, 0, 0))
    assert move.wait() == "arrived"


def test_several_move_at_once_and_the_first_to_end_is_told(fleet):
    far = fleet.create("far", at="Spawner 2").start_move((18, 0, 25))
    near = fleet.create("near", at="Spawner 1").start_move((0, 0, 4))
    assert fleet.wait_for_any([far, near]) is near
    assert far.arrival is None
    assert 0 < far.avatar.position.z < 25
    assert fleet.wait_for_any([far]).arrival == "arrived"


def test_colour_and_text_are_kept(fleet):
    tractor, sign = fleet.create("one", at="Spawner 1"), fleet.create("probe", "THArtifact", at=(2, 5, 9))
    assert (tractor.colour, sign.text, sign.position) == (None, "", (2, 5, 9))
    tractor.paint(2, 0.5, 0)
    sign.show("19.40°C 55.0%")
    assert (tractor.colour, sign.text) == ((1, 0.5, 0, 1), "19.40°C 55.0%")


def test_a_mistake_is_named_and_the_fleet_goes_on(fleet):
    tractor, sign = fleet.create("one", at="Spawner 1"), fleet.create("probe", "THArtifact", at=(9, 0, 9))
    gone = fleet.create("gone", at="Spawner 2")
    gone.remove()
    refused = avatars.RefusedError
    mistakes = [
        (refused, 'no avatar type "Tank".*"Tractor"', lambda: fleet.create("two", "Tank", at="Spawner 1")),
        (refused, 'no spawner "Gate".*"Spawner 1"', lambda: fleet.create("two", at="Gate")),
        (refused, "name", lambda: fleet.create("", at="Spawner 1")),
        (refused, "off the ground", lambda: fleet.create("two", at=(1e5, 0, 0))),
        (refused, "^probe: a THArtifact cannot move", lambda: sign.move_to((0, 0, 0))),
        (refused, "^probe: a THArtifact has no camera", lambda: sign.camera),
        (refused, "at most 256 bytes", lambda: sign.show("x" * 257)),
        (refused, "too long", lambda: sign.show("x" * 5_000_000)),
        (refused, "^gone: ", lambda: gone.position),
        (refused, "target", lambda: tractor.move_to((1e300, 0, 0))),
        (refused, "colour", lambda: tractor.paint(math.nan, 0, 0)),
        (refused, "field of view", lambda: tractor.camera.adjust(field_of_view=180, shift=(0, 1, 0))),
        (refused, "width and height", lambda: tractor.camera.adjust(size=(4096, 10))),
        (refused, "period", lambda: tractor.camera.pictures(every=0)),
        (TypeError, r"a target is three numbers, \(x, y, z\), and not \(1, 2\)", lambda: tractor.move_to((1, 2))),
        (ValueError, "a size is two whole numbers", lambda: tractor.camera.adjust(size=(-1, 10))),
        (ValueError, "either", lambda: tractor.camera.adjust(rotation=(0, 0, 0), world_rotation=(0, 0, 0))),
        (ValueError, "cannot wait", lambda: fleet.wait(-1)),
        (ValueError, "at least one move", lambda: fleet.wait_for_any([])),
        (ValueError, "without depth=True", lambda: tractor.camera.picture(ids=True).depth),
        (ValueError, "without ids=True", lambda: tractor.camera.picture(depth=True).things),
    ]
    for error, words, mistake in mistakes:
        with pytest.raises(error, match=words):
            mistake()
    assert tractor.camera.offset == pytest.approx((0, 2.94, -0.28))
    assert tractor.move_to((0, 0, 3)) == "arrived"
