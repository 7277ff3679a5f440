"""SPADE agents send FIVE's commands through prosody, and see what they do."""

import json
import math
import time
from datetime import datetime
from pathlib import Path

from PIL import Image

from harness.five_stack import LANE, STEP, FiveStack, count_pixels, open_picture, point
from harness.processes import Machine
from harness.xmpp import SIMULATOR, ScriptedAgent


def look(agent: ScriptedAgent, heading: float) -> Image.Image:
    agent.send("cameraRotate", 0, 1, heading)
    agent.send("image", 0, 0)
    return open_picture(agent.expect("image"))


def test_only_create_and_move_get_a_position_and_each_gets_one(stack: FiveStack) -> None:
    scout = stack.agent()
    assert stack.jid == SIMULATOR

    assert scout.create("Spawner 2") == point(LANE, 0)
    scout.send("color", {"r": 1, "g": 0, "b": 0, "a": 1})
    scout.send("cameraMove", 0, 1, -1)
    assert scout.remaining_answers() == []
    assert scout.move_to(point(LANE, STEP)) == point(LANE, STEP)
    assert scout.move_to(point(LANE, STEP)) == point(LANE, STEP)
    assert scout.create("Spawner 1") == point(LANE, STEP)
    # Across a row, and then into a tree.
    assert scout.move_to(point(0, STEP)) == point(0, STEP)
    nearest = scout.move_to(point(LANE / 2, STEP))
    assert 2 < math.dist((nearest["x"], nearest["z"]), (LANE / 2, STEP)) < LANE / 2
    scout.send("moveTo", point(0, 400))
    assert scout.move_to(point(0, 0)) == point(0, 0)

    assert scout.remaining_answers() == []
    assert stack.bridge.stop()["positions"] == 7


def test_the_camera_turns_zooms_and_moves(stack: FiveStack) -> None:
    scout = stack.agent()
    scout.create(point(0, 2 * STEP), "robot")

    assert count_pixels(look(scout, 270), "rb") == 0
    assert count_pixels(look(scout, 90), "rb") > 0
    # The second fruit of the tree to its east is then straight ahead.
    scout.send("cameraMove", 0, 1, 0.52)
    scout.send("cameraMove", 0, 2, -0.26)
    scout.send("cameraFov", 0, 1)
    assert count_pixels(look(scout, 90), "rb") > 0.9 * 224 * 224

    scout.send("take_image", 0, 0)
    picture = scout.expect("image")
    assert (list(picture), picture["cameraIndex"]) == (["imageBase64", "cameraIndex", "dateTimeUTC"], 0)
    taken = datetime.strptime(picture["dateTimeUTC"], "%Y-%m-%dT%H:%M:%S%z")
    assert abs(time.time() - taken.timestamp()) < 600


def test_another_agent_sees_a_colour_and_an_artifact_with_its_text(stack: FiveStack) -> None:
    scout = stack.agent()
    model = stack.agent("model")
    probe = stack.agent("probe")
    scout.create(point(-20, 0), "Robot")
    model.create(point(-30, 0))
    assert count_pixels(look(scout, 270), "rb") == 0
    model.send("change_colour", {"r": 1, "g": 0, "b": 1, "a": 1})
    assert model.remaining_answers() == []
    assert count_pixels(look(scout, 270), "rb") > 100

    views = [look(scout, 180).tobytes()]
    for name, data in [
        ("createArtifact", ["probe", "THArtifact", json.dumps(point(-20, -6))]),
        ("displayData", ["19.40°C", "55.0%"]),
        ("displayData", ["3.10°C", "98.0%"]),
    ]:
        # FIVE's own device sends no metadata.
        probe.say(json.dumps({"commandName": name, "data": data}, ensure_ascii=False))
        assert probe.remaining_answers() == []
        views.append(look(scout, 180).tobytes())
    assert len(set(views)) == 4
    assert look(scout, 180).tobytes() == views[-1]


def test_periodic_pictures_come_until_they_are_stopped(stack: FiveStack) -> None:
    scout = stack.agent()
    scout.create()

    scout.send("image", 0, 2)
    for _ in range(3):
        open_picture(scout.expect("image"))
    scout.send("image", 0, -1)

    # Any picture that was being rendered comes before this one, which shows a speck of sky.
    scout.send("cameraRotate", 0, 0, 270)
    scout.send("cameraFov", 0, 1)
    scout.send("image", 0, 0)
    while max(high - low for low, high in ranges(open_picture(scout.expect("image")))) > 20:
        pass
    assert scout.move_to(point(0, 40)) == point(0, 40), "this takes several periods"
    assert scout.remaining_answers() == []


def ranges(image: Image.Image) -> list[tuple[int, int]]:
    return [(min(band.tobytes()), max(band.tobytes())) for band in image.split()]


def test_bad_input_gets_errors_and_leaves_answers_in_step(stack: FiveStack) -> None:
    scout = stack.agent()
    moves = ['{"x": NaN, "z": 0}', '{"x": 1e300, "z": 0}', '{"x": 1e999, "z": 0}', "north", "[" * 5000, ""]
    others: list[tuple[str, list[object]]] = [
        ("fly", []),
        ("create", []),
        ("image", [7, 0]),
        ("image", [0, "1e30"]),
        ("image", [-1, 0]),
        ("cameraMove", [0, 1, 5000]),
        ("cameraRotate", [0, 9, 90]),
        ("color", ["red"]),
    ]
    scout.send("create", "scout", "Zeppelin", "Spawner 1", True)
    assert "Zeppelin" in scout.expect("error")["error"]
    scout.send("create", "scout", "Tractor", "Nowhere", True)
    assert "Nowhere" in scout.expect("error")["error"]
    scout.send("moveTo", point(1, 2))
    assert "send create first" in scout.expect("error")["error"]
    assert scout.expect("command") == point(0, 0)

    here = scout.create("Spawner 2")
    for target in moves:
        scout.send("moveTo", target)
        assert (scout.expect("error")["command"], scout.expect("command")) == ("moveTo", here)
    for name, data in others:
        scout.send(name, *data)
        assert scout.expect("error")["command"] == (None if name == "fly" else name)
    for body in ["{", "null", "[]", '{"commandName": 3}', "<&'\"\U0001f69c", "[" * 100_000]:
        scout.say(body)
        assert scout.expect("error")["command"] is None
    create = "<body>{'commandName': 'moveTo'}</body>"
    scout.send_raw(f"<message to='{SIMULATOR}' type='error'>{create}</message>")
    scout.send_raw(f"<message to='{SIMULATOR}' type='chat'>{create}<delay xmlns='urn:xmpp:delay'/></message>")
    scout.send_raw(f"<message to='{SIMULATOR}' type='chat' odd='{'o' * 50_000}'>{'<a>' * 100}{'</a>' * 100}</message>")

    assert scout.move_to(point(LANE, STEP)) == point(LANE, STEP)
    assert scout.remaining_answers() == []
    assert stack.bridge.stop()["reconnections"] == 0


def test_a_picture_too_large_for_a_stanza_gives_an_error(machine: Machine, map_folder: Path) -> None:
    noise = Image.effect_noise((512, 512), 200).convert("RGB")
    noise.save(map_folder / "healthy/fruit.png")
    scenario = machine.folder / "large.toml"
    scenario.write_text(
        """
        format = 1
        name = "large"
        map.folder = "map"
        avatars.Robot.cameras = [{ offset = [0, 2.1, -0.26], width = 1400, height = 1400 }]
        """
    )
    stack = FiveStack(machine, scenario)
    scout = stack.agent()
    here = scout.create(point(0, STEP), "Robot")

    scout.send("cameraFov", 0, 5)
    scout.send("cameraRotate", 0, 1, 90)
    scout.send("image", 0, 0)

    assert "does not fit an XMPP message of 262144 bytes" in scout.expect("error")["error"]
    assert scout.move_to(here) == here
    assert stack.bridge.stop()["reconnections"] == 0


def test_the_old_dialect(machine: Machine, map_folder: Path) -> None:
    scout = FiveStack(machine, map_folder, "--dialect=old").agent()

    assert scout.create() == "position 0 0 0"
    assert scout.move_to("(0.0 0.0 2.5)") == "position 0 0 2.5"
