"""Aiming cameras, periodic pictures, and the ground truth that comes with a picture."""

from itertools import islice

import numpy as np
import pytest
from orchards import FRUIT_RADIUS, LOW_FRUIT, colour_of, colours_of, fleet_in, write_map, write_quadrants
from PIL import Image

from ecotone import Vector

TREE = Vector(6, 0, 3)


@pytest.fixture
def fleet(tmp_path):
    write_map(tmp_path, ["A", " 0"])
    write_quadrants(tmp_path / "tree-0" / "red.png", ["red"] * 4)
    with fleet_in(tmp_path) as fleet:
        yield fleet


@pytest.fixture
def robot(fleet):
    """It faces the tree."""
    return fleet.create("eye", "Robot", at=(0, 0, TREE.z), heading=90)


def test_a_camera_is_aimed_from_its_avatar_or_from_north(fleet, robot):
    camera = robot.camera
    assert (camera.field_of_view, camera.size, camera.rotation) == (60, (224, 224), (0, 0, 0))
    camera.adjust(field_of_view=35, offset=(1, 2, 3), shift=(0, 0.5, 0), rotation=(10, 45, 0), size=(64, 48))
    assert (camera.field_of_view, camera.size, camera.offset) == (35, (64, 48), (1, 2.5, 3))
    fleet.wait(0.7)
    picture = camera.picture()
    assert (picture.tick, picture.avatar, picture.camera, picture.field_of_view) == (7, "eye", 0, 35)
    assert (picture.position, picture.rotation) == (pytest.approx((3, 2.5, 2)), (10, 135, 0))
    assert picture.pixels().shape == (48, 64, 3)
    camera.adjust(world_rotation=(0, 0, 0))
    assert (camera.rotation, camera.picture().rotation) == ((0, 270, 0), (0, 0, 0))


def test_a_picture_is_saved_as_it_came_or_converted(robot, tmp_path):
    picture = robot.camera.picture()
    picture.save(tmp_path / "view.jpg")
    picture.save(tmp_path / "view.png")
    assert (tmp_path / "view.jpg").read_bytes() == picture.jpeg
    for name, kind in [("view.jpg", "JPEG"), ("view.png", "PNG")]:
        with Image.open(tmp_path / name) as image:
            assert image.format == kind
            assert np.array_equal(image, picture.pixels())


@pytest.mark.parametrize("rotation", [(0, 0, 0), (12, -15, 25)])
def test_depth_and_ids_put_the_ground_and_the_fruit_where_the_map_does(robot, rotation):
    robot.camera.adjust(rotation=rotation, size=(320, 200))
    picture = robot.camera.picture(depth=True, ids=True)
    points = picture.points()
    assert picture.things[0].kind == "sky"
    assert picture.mask("sky").any()
    assert np.array_equal(picture.mask("sky"), np.isinf(picture.depth))
    assert np.isnan(points[picture.mask("sky")]).all()
    near_ground = points[picture.mask("ground") & (picture.depth < 20)]
    assert len(near_ground) > 5000
    assert abs(near_ground[:, 1]).max() < 0.02
    (fruit,) = [thing for thing in picture.things if thing.kind == "fruit" and thing.part == 1]
    reach = np.linalg.norm(points[picture.mask(fruit)] - (TREE + LOW_FRUIT), axis=-1)
    assert reach == pytest.approx(FRUIT_RADIUS, abs=0.03)
    assert colour_of(colours_of(picture)[picture.mask(fruit)]) == "red"


def test_a_large_picture_comes_whole_and_its_things_describe_its_ids(robot):
    small = robot.camera.picture(ids=True)
    # More than the 4 MiB that gRPC allows in a message by default.
    robot.camera.adjust(size=(900, 700))
    picture = robot.camera.picture(depth=True, ids=True)
    assert picture.depth.shape == picture.ids.shape == picture.pixels().shape[:2] == (700, 900)
    assert len({thing.identity for thing in picture.things}) == len(picture.things)
    for thing in picture.things:
        rows, columns = np.nonzero(picture.ids == thing.id)
        assert (thing.pixels, thing.box) == (len(rows), (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1))
    fruit = next(thing for thing in small.things if thing.kind == "fruit")
    assert picture.mask(fruit).sum() == pytest.approx(fruit.pixels * (700 / 224) ** 2, rel=0.15)
    classes = picture.classes(["ground", "tree-0", "unicorn"])
    assert set(np.unique(classes)) == {-1, 0, 1}
    assert np.array_equal(classes == 1, picture.mask("fruit"))


def test_another_avatar_shows_in_its_colour_until_it_is_removed(fleet, robot):
    robot.camera.adjust(world_rotation=(0, 0, 0))
    tractor = fleet.create("other", at=(0, 0, 12), heading=90)
    for colour, parts in [("magenta", (1, 0, 1)), ("cyan", (0, 1, 1))]:
        tractor.paint(*parts)
        picture = robot.camera.picture(ids=True)
        (seen,) = [thing for thing in picture.things if thing.kind == "avatar"]
        assert (seen.name, seen.label) == ("other", "Tractor")
        assert (colours_of(picture)[picture.mask(seen)] == colour).mean() > 0.1
    tractor.remove()
    assert not robot.camera.picture(ids=True).mask("avatar").any()


def test_a_signs_text_shows_on_it_and_nowhere_else(fleet, robot):
    robot.camera.adjust(world_rotation=(0, 0, 0))
    sign = fleet.create("probe", "THArtifact", at=(0, 0, 9), heading=180)
    pictures = []
    for text in ["19.40°C", "55.0%", "19.40°C"]:
        sign.show(text)
        pictures.append(robot.camera.picture(ids=True))
    assert pictures[0].jpeg == pictures[2].jpeg
    changed = abs(pictures[0].pixels().astype(int) - pictures[1].pixels()).max(axis=-1) > 60
    assert changed.sum() > 30
    assert pictures[0].mask("THArtifact")[changed].all()


def test_a_rabbit_shows_where_it_is():
    rabbit = {"species.rabbit.count": 1, "species.rabbit.founders.at": [[24, -6]]}
    with fleet_in("orchard", settings=rabbit) as fleet:
        camera = fleet.create("eye", "Robot", at=(24, 0, -10)).camera
        camera.adjust(rotation=(20, 0, 0), field_of_view=30)
        picture = camera.picture(depth=True, ids=True)
    with fleet_in("orchard", settings={"species.rabbit.count": 0}) as fleet:
        camera = fleet.create("eye", "Robot", at=(24, 0, -10)).camera
        camera.adjust(rotation=(20, 0, 0), field_of_view=30)
        without = camera.picture()
    (seen,) = [thing for thing in picture.things if thing.kind == "animal"]
    assert (seen.label, seen.number) == ("rabbit", 1)
    assert Vector(*picture.points()[picture.mask(seen)].mean(axis=0)).distance_to((24, 0, -6)) < 1
    changed = abs(picture.pixels().astype(int) - without.pixels()).max(axis=-1) > 20
    assert changed[picture.mask(seen)].mean() > 0.7


def test_periodic_pictures_come_after_each_period_until_they_are_stopped(fleet, robot):
    feed = robot.camera.pictures(every=0.5)
    assert [picture.tick for picture in islice(feed, 2)] == [5, 10]
    assert robot.camera.picture().tick == 10
    fleet.wait(1.2)
    assert [picture.tick for picture in feed.ready()] == [15, 20]
    fleet.wait(0.3)
    feed.stop()
    fleet.wait(2)
    assert [picture.tick for picture in feed] == [25]


def test_a_feed_films_a_move(robot):
    with robot.camera.pictures(every=0.3, depth=True) as feed:
        robot.move_to((0, 0, -10))
    places = [picture.position.z for picture in feed]
    assert len(places) > 8
    assert (np.diff(places) < 0).all()


def test_a_feed_ends_with_the_next_feed_or_with_its_avatar(fleet, robot):
    first = robot.camera.pictures(every=1)
    fleet.wait(1.5)
    second = robot.camera.pictures(every=0.2)
    fleet.wait(0.5)
    robot.remove()
    assert [[picture.tick for picture in feed] for feed in (first, second)] == [[10], [17, 19]]


def test_an_unread_feed_keeps_its_newest_pictures_and_counts_the_rest(fleet, robot, monkeypatch):
    feed = robot.camera.pictures(every=0.1, keep=2)
    fleet.wait(0.7)
    assert [(picture.tick, picture.skipped) for picture in feed.ready()] == [(6, 5), (7, 0)]
    # Room for three pictures' depth, and not for four.
    monkeypatch.setattr("ecotone.avatars._inbox.MAX_BYTES_HELD", 4 * 224 * 224 * 4)
    feed = robot.camera.pictures(every=0.1, depth=True)
    fleet.wait(0.5)
    assert [(picture.tick, picture.skipped) for picture in feed.ready()] == [(10, 2), (11, 0), (12, 0)]
