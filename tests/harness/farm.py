"""A world on a map in FIVE's format, prosody, and the bridge between them."""

import base64
import io
import json
from pathlib import Path
from typing import Any

from PIL import Image

from harness import ECOTONE
from harness.processes import Machine, Process, Word, wait_until
from harness.xmpp import Prosody, Puppet

# From one lane to the next, and from one tree to the next.
LANE, STEP = 12, 3
QUICK = ("--json", "--no-record", "--backend=cpu", "--threads=1", "--pace=20")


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
    """Those in which each of these channels, of `rgb`, is far above each of the others."""
    data = image.tobytes()
    high, low = ([data[at::3] for at in range(3) if ("rgb"[at] in channels) == wanted] for wanted in (True, False))
    return sum(
        min(up) > 2 * max(down) + 30 for up, down in zip(zip(*high, strict=True), zip(*low, strict=True), strict=True)
    )


class Farm:
    def __init__(self, machine: Machine, scenario: Word, *bridge_flags: Word) -> None:
        self.machine, self._scenario, self.address = machine, scenario, "127.0.0.1:0"
        self.start_world()
        self.prosody = Prosody(machine)
        self.bridge = self.start_bridge(*bridge_flags)
        self.jid = self.bridge.first_json()["jid"]

    def start_world(self) -> None:
        self.world = self.machine.start(ECOTONE, "serve", self._scenario, f"--listen={self.address}", *QUICK)
        self.address = self.world.first_json()["listening"]

    def start_bridge(self, *flags: Word, environment: dict[str, Word] | None = None) -> Process:
        usual = ("--json", f"--server={self.address}", self.prosody.flag)
        return self.machine.start(ECOTONE, "five", *usual, *flags, environment=environment)

    def agent(self, name: str = "scout") -> Puppet:
        return Puppet(name, self.prosody)

    def wait_for_log(self, words: str, times: int = 1) -> None:
        wait_until(f"the bridge logs {words!r} {times} times", lambda: self.bridge.stderr.count(words) >= times)
