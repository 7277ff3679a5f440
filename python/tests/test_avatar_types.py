"""A type of avatar and a map object that a user adds with glTF models and TOML."""

import pytest
from orchards import PREFABS, colour_of, colours_of, fleet_in, write_box, write_map

import ecotone
from ecotone import avatars

SCENARIO = """
format = 1
name = "yard"
map.folder = "map"
map.margin = 10

[prefabs.Silo]
appearance = { model = "silo.gltf", scale = 2 }
obstacle.size = [4, 4]

[avatars.Rover]
appearance = { model = "rover.gltf", paint = "hull" }
movement = { speed = 3, clearance = 0.5 }
cameras = [{ offset = [0, 1, 0] }, { offset = [0, 0.5, 0], rotation = [0, 90, 0], width = 160, height = 120 }]
"""


@pytest.fixture
def yard(tmp_path):
    """A silo of 4 by 6 by 4 stands 9 to the north of the spawner."""
    write_map(tmp_path / "map", ["A", "", "", "S", "", "", " T"], PREFABS | {"S": "Silo"})
    write_box(tmp_path / "silo.gltf", (2, 3, 2), "magenta")
    write_box(tmp_path / "rover.gltf", (1, 1, 2), "red", material="hull")
    (tmp_path / "yard.toml").write_text(SCENARIO)
    return tmp_path / "yard.toml"


def test_each_of_two_cameras_shows_its_own_model(yard):
    with fleet_in(yard) as fleet:
        assert fleet.types["Rover"] == avatars.AvatarType(name="Rover", top_speed=3, cameras=2)
        rover, other = fleet.create("one", "Rover", at="Spawner 1"), fleet.create("two", "Rover", at=(4, 0, 0))
        ahead, right = (camera.picture(depth=True, ids=True) for camera in rover.cameras)
        other.paint(0, 0, 1)
        painted = rover.cameras[1].picture()

    assert [(each.camera, each.width, each.height) for each in (ahead, right)] == [(0, 224, 224), (1, 160, 120)]
    assert colour_of(colours_of(ahead)[20:120, 70:150]) == "magenta"
    silo = ahead.points()[ahead.mask("Silo")] - fleet.spawners["Spawner 1"]
    assert (silo.min(axis=0), silo[:, 0].max()) == (pytest.approx((-2, 0, 7), abs=0.05), pytest.approx(2, abs=0.05))
    assert [colour_of(colours_of(each)[50:70, 60:100]) for each in (right, painted)] == ["red", "blue"]
    assert right.depth[right.mask("Rover")] == pytest.approx(3.5, abs=0.01)
    assert not (ahead.mask("Rover").any() or right.mask("Silo").any())


def test_it_drives_round_the_new_object_at_its_own_speed_with_a_feed_from_each_camera(yard):
    with fleet_in(yard) as fleet:
        rover = fleet.create("one", "Rover", at="Spawner 1")
        rover.cameras[0].adjust(size=(8, 8))
        feeds = [rover.cameras[0].pictures(every=0.1), rover.cameras[1].pictures(every=1)]
        assert rover.move_to((0, 0, 16)) == "arrived"
        often, seldom = (feed.ready() for feed in feeds)
    assert [(each.camera, each.tick) for each in seldom] == [(1, tick) for tick in range(10, fleet.tick + 1, 10)]
    places = [picture.position for picture in often]
    assert min(max(abs(place.x), abs(place.z - 9)) for place in places) > 2.3
    assert max(map(ecotone.Vector.distance_to, places, places[1:])) == pytest.approx(0.3, abs=0.001)


@pytest.mark.parametrize("text", [None, "{ not a model"])
def test_a_missing_or_broken_model_is_named_at_the_start(yard, text):
    model = yard.with_name("silo.gltf")
    model.write_text(text) if text else model.unlink()
    with pytest.raises(ecotone.ProgramError, match=r"silo\.gltf"):
        ecotone.LocalWorld(yard)
