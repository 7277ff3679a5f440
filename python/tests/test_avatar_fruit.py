"""What a camera shows of the fruit, judged from the JPEG by geometry that the test works out itself."""

import math

import pytest
from orchards import COLOURS, FRUIT_RADIUS, LOW_FRUIT, colour_of, colours_of, fleet_in, write_map, write_quadrants

from ecotone import Vector

# No two trees have the same four colours, so no flip or turn makes one's picture into another's.
TREES = [tuple(list(COLOURS)[(tree + step) % 6] for step in (0, 2, 3, 1)) for tree in range(6)]
ROW = ["A", *(f" {tree}" for tree in range(6))]
TRACTOR_CAMERA = Vector(0, 2.94, -0.28)
SIDE = 224


def plant_row(folder, trees):
    write_map(folder, ROW)
    for tree, colours in enumerate(trees):
        write_quadrants(folder / f"tree-{tree}" / "quadrants.png", colours)
    return folder


def fruit_of(tree):
    return Vector(6, 0, 3 + 3 * tree) + LOW_FRUIT


def drive_north(fleet, field_of_view):
    """As FIVE's stock agent does, with the camera lowered by 1. Yields each picture, and where its fruit should be."""
    tractor = fleet.create("scout", "Tractor", at="Spawner 1")
    tractor.camera.adjust(field_of_view=field_of_view, shift=(0, -1, 0))
    for tree in range(len(TREES)):
        stop = Vector(0, 0, 3 + 3 * tree)
        assert tractor.move_to(stop) == "arrived"
        tractor.camera.adjust(world_rotation=(0, 90, 0))
        ahead, up, left = fruit_of(tree) - (stop + TRACTOR_CAMERA - Vector(0, 1, 0))
        yield tractor.camera.picture(ids=True), disc_at(-left, up, ahead, field_of_view)


def disc_at(right, up, ahead, field_of_view):
    """The column, the row and the radius in pixels of a fruit that is so far from the lens."""
    scale = SIDE / 2 / math.tan(math.radians(field_of_view) / 2) / ahead
    return SIDE / 2 + right * scale, SIDE / 2 - up * scale, FRUIT_RADIUS * scale


def patches(disc):
    """A square well inside each quadrant of the disc."""
    column, row, radius = disc

    def span(middle, side):
        return slice(*sorted(round(middle + side * share * radius) for share in (0.15, 0.4)))

    return [(span(row, down), span(column, across)) for down in (-1, 1) for across in (-1, 1)]


def quadrants_in(picture, disc):
    names = colours_of(picture)
    return tuple(colour_of(names[patch]) for patch in patches(disc))


def assert_each_tree_shows_its_own_fruit(views):
    assert [quadrants_in(picture, disc) for picture, disc in views] == TREES


@pytest.mark.parametrize("field_of_view", [7, 30])
def test_driving_down_a_row_shows_each_trees_own_fruit_upright_and_unmirrored(tmp_path, field_of_view):
    with fleet_in(plant_row(tmp_path, TREES)) as fleet:
        views = list(drive_north(fleet, field_of_view))
    assert_each_tree_shows_its_own_fruit(views)
    for tree, (picture, disc) in enumerate(views):
        (fruit,) = {picture.things[each] for patch in patches(disc) for each in picture.ids[patch].flat}
        assert (fruit.kind, fruit.label, fruit.picture) == ("fruit", f"tree-{tree}", "quadrants.png")
        # The spawner is the map's first object.
        assert (fruit.name, fruit.number, fruit.part) == ("Tree Fruit Variant", tree + 1, 1)


@pytest.mark.parametrize(
    "wrong",
    [
        pytest.param({2: tuple(TREES[2][corner] for corner in (1, 0, 3, 2))}, id="mirrored"),
        pytest.param({2: tuple(TREES[2][corner] for corner in (2, 3, 0, 1))}, id="upside down"),
        pytest.param({2: tuple(TREES[2][corner] for corner in (0, 2, 1, 3))}, id="transposed"),
        pytest.param({2: TREES[3], 3: TREES[2]}, id="swapped"),
    ],
)
def test_that_check_fails_for_one_wrong_picture(tmp_path, wrong):
    planted = [wrong.get(tree, colours) for tree, colours in enumerate(TREES)]
    with fleet_in(plant_row(tmp_path, planted)) as fleet:
        views = list(drive_north(fleet, 7))
    with pytest.raises(AssertionError):
        assert_each_tree_shows_its_own_fruit(views)
    assert [quadrants_in(picture, disc) for picture, disc in views] == planted


def test_the_fruit_is_unmirrored_on_the_way_back_down_the_other_side(tmp_path):
    views = []
    with fleet_in(plant_row(tmp_path, TREES)) as fleet:
        robot = fleet.create("scout", "Robot", at=(12, 0, 24), heading=180)
        robot.camera.adjust(field_of_view=15, offset=(0, LOW_FRUIT.y, 0), rotation=(0, 90, 0))
        for fruit in map(fruit_of, reversed(range(len(TREES)))):
            assert robot.move_to((12, 0, fruit.z)) == "arrived"
            views.insert(0, (robot.camera.picture(), disc_at(0, 0, 12 - fruit.x, 15)))
    assert_each_tree_shows_its_own_fruit(views)


def test_a_seed_decides_which_picture_each_fruit_has(tmp_path):
    write_map(tmp_path, ["A", *[" 0"] * len(TREES)])
    for number, colours in enumerate(TREES):
        write_quadrants(tmp_path / "tree-0" / f"{number}.png", colours)

    def fruit_seen(seed):
        with fleet_in(tmp_path, seed=seed) as fleet:
            views = list(drive_north(fleet, 7))
        numbers = [TREES.index(quadrants_in(picture, disc)) for picture, disc in views]
        files = [picture.things[picture.ids[SIDE // 2, SIDE // 2]].picture for picture, _ in views]
        assert files == [f"{number}.png" for number in numbers]
        return numbers

    first = fruit_seen(1)
    assert len(set(first)) > 1
    assert fruit_seen(1) == first
    assert fruit_seen(2) != first
