"""Small maps, fruit pictures and models for the tests of avatars, and a way to read colours back from a picture."""

import base64
import json
from contextlib import contextmanager

import numpy as np
from PIL import Image

import ecotone
from ecotone import avatars

# In the order of their hues, 60 degrees apart. Light and shade change a colour's hue far less than that.
COLOURS = {
    "red": (255, 0, 0),
    "yellow": (255, 255, 0),
    "green": (0, 255, 0),
    "cyan": (0, 255, 255),
    "blue": (0, 0, 255),
    "magenta": (255, 0, 255),
}
PREFABS = {"A": "Spawner", "T": "Tree", "W": "Wall"}
# The middle of a fruit tree's lowest fruit, from its foot.
LOW_FRUIT = ecotone.Vector(-0.57, 2.1, -0.26)
FRUIT_RADIUS = 0.36


def write_map(folder, rows, prefabs=PREFABS):
    """Columns are 6 apart and rows 3, from the south-west. A digit is a fruit tree, with the pictures in "tree-N"."""
    symbols = [{"symbol": symbol, "prefabName": name} for symbol, name in prefabs.items()]
    for digit in sorted(filter(str.isdigit, set("".join(rows)))):
        symbols.append({"symbol": digit, "prefabName": "Tree Fruit Variant", "dataFolder": f"tree-{digit}"})
    config = {"origin": {"x": 0, "y": 0, "z": 0}, "distance": {"x": 6, "y": 3}, "symbolToPrefabMap": symbols}
    folder.mkdir(exist_ok=True)
    (folder / "map.txt").write_text("\n".join(rows))
    (folder / "map_config.json").write_text(json.dumps(config))
    return folder


def write_quadrants(path, colours):
    """`colours` names the top left, the top right, the bottom left and the bottom right."""
    corners = np.array([COLOURS[name] for name in colours], np.uint8).reshape(2, 2, 3)
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(corners.repeat(32, axis=0).repeat(32, axis=1)).save(path)


def write_box(path, size, colour, material="box"):
    """A glTF model of a box of one colour, which stands on the origin."""
    corners = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (0, 1) for z in (-0.5, 0.5)]) * size
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    vertices = corners[[face[corner] for face in faces for corner in (0, 1, 2, 0, 2, 3)]].astype("<f4")
    bounds = {"min": vertices.min(axis=0).tolist(), "max": vertices.max(axis=0).tolist()}
    uri = "data:application/octet-stream;base64," + base64.b64encode(vertices.tobytes()).decode()
    paint = {"baseColorFactor": [part / 255 for part in COLOURS[colour]] + [1], "metallicFactor": 0}
    model = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"name": material, "pbrMetallicRoughness": paint}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": len(vertices), "type": "VEC3", **bounds}],
        "bufferViews": [{"buffer": 0, "byteLength": vertices.nbytes}],
        "buffers": [{"byteLength": vertices.nbytes, "uri": uri}],
    }
    path.write_text(json.dumps(model))


def colours_of(picture):
    """The name of each pixel's hue in the JPEG, or "grey" where it has hardly any."""
    hue, saturation, value = np.moveaxis(np.asarray(picture.image().convert("HSV")) / 255, -1, 0)
    names = np.array(list(COLOURS))[np.round(hue * 6).astype(int) % 6]
    return np.where((saturation > 0.5) & (value > 0.12), names, "grey")


def colour_of(names):
    """The one that nine tenths of these pixels have, if there is one."""
    found, counts = np.unique(names, return_counts=True)
    return str(found[counts.argmax()]) if counts.max() >= 0.9 * names.size else "mixed"


@contextmanager
def fleet_in(scenario, **options):
    with ecotone.LocalWorld(scenario, **options) as world, avatars.connect(world) as fleet:
        yield fleet
