"""A world on a map in FIVE's format, prosody, and the bridge between them."""

import base64
import io
import json
from pathlib import Path
from typing import Any

from PIL import Image

from harness import ECOTONE
from harness.processes import Argument, Machine, Process, wait_until
from harness.xmpp import Prosody, ScriptedAgent

# The distance from one lane to the next.
LANE = 12
# The distance from one tree to the next in its row.
STEP = 3
QUICK_FLAGS = ("--json", "--no-record", "--backend=cpu", "--threads=1", "--pace=20")


def write_map(folder: Path, lanes: int, trees: int) -> Path:
    """`Spawner 1` is at the origin, and each lane has a row of trees with magenta fruit to its east."""
    (folder / "healthy").mkdir(parents=True)
    Image.new("RGB", (32, 32), "magenta").save(folder / "healthy/fruit.png")
    rows = [" T" * min(lanes, trees - planted) for planted in range(0, trees, lanes)]
    (folder / "map.txt").write_text("\n".join(["A " * lanes, *rows]))
    symbols = [
        {"symbol": "A", "prefabName": "Spawner"},
        {"symbol": "T", "prefabName": "Tree Fruit Variant", "dataFolder": "healthy"},
    ]
    config = {"origin": point(0, 0), "distance": {"x": LANE / 2, "y": STEP}, "symbolToPrefabMap": symbols}
    (folder / "map_config.json").write_text(json.dumps(config))
    sun = {
        "active": True,
        "objectName": "Sun Light",
        "objectPrefabName": "Light",
        "rotation": {"x": 40, "y": 70, "z": 0},
        "color": {"r": 1, "g": 1, "b": 1, "a": 1},
        "intensity": 1.5,
    }
    (folder / "map.json").write_text(json.dumps({"lights": [sun], "objects": []}))
    return folder


def point(x: float, z: float) -> dict[str, float]:
    return {"x": x, "y": 0, "z": z}


def open_jpeg(content: bytes) -> Image.Image:
    image = Image.open(io.BytesIO(content))
    assert (image.format, image.mode, image.size) == ("JPEG", "RGB", (224, 224))
    image.load()
    return image


def open_picture(body: Any) -> Image.Image:
    return open_jpeg(base64.b64decode(body["imageBase64"], validate=True))


def count_pixels(image: Image.Image, channels: str) -> int:
    """Counts the pixels in which each of `channels`, such as "rb", is far brighter than each other channel."""
    data = image.tobytes()
    bright = [at for at, name in enumerate("rgb") if name in channels]
    dark = [at for at, name in enumerate("rgb") if name not in channels]
    pixels = zip(data[0::3], data[1::3], data[2::3], strict=True)
    return sum(min(pixel[at] for at in bright) > 2 * max(pixel[at] for at in dark) + 30 for pixel in pixels)


class FiveStack:
    def __init__(self, machine: Machine, scenario: Argument, *bridge_flags: Argument) -> None:
        self.machine = machine
        self._scenario = scenario
        self.address = "127.0.0.1:0"
        self.start_world()
        self.prosody = Prosody(machine)
        self.bridge = self.start_bridge(*bridge_flags)
        self.jid = self.bridge.first_json()["jid"]

    def start_world(self) -> None:
        self.world = self.machine.start(ECOTONE, "serve", self._scenario, f"--listen={self.address}", *QUICK_FLAGS)
        self.address = self.world.first_json()["listening"]

    def start_bridge(self, *flags: Argument, environment: dict[str, Argument] | None = None) -> Process:
        usual = ("--json", f"--server={self.address}", self.prosody.flag)
        return self.machine.start(ECOTONE, "five", *usual, *flags, environment=environment)

    def agent(self, name: str = "scout") -> ScriptedAgent:
        return ScriptedAgent(name, self.prosody)

    def wait_for_log(self, words: str, times: int = 1) -> None:
        wait_until(f"the bridge logs {words!r} {times} times", lambda: self.bridge.stderr.count(words) >= times)
