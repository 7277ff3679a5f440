"""Whole runs, as a user of FIVE would make them."""

import json
import sys
from pathlib import Path

import grpc
import pytest

from harness import ECOTONE, ROOT
from harness.five_stack import (
    LANE,
    QUICK_FLAGS,
    STEP,
    FiveStack,
    count_pixels,
    open_jpeg,
    open_picture,
    point,
    write_map,
)
from harness.processes import Machine, wait_until
from harness.xmpp import Prosody


def test_the_demo_serves_the_example_agent_also_after_a_reset(machine: Machine, map_folder: Path) -> None:
    prosody = Prosody(machine)
    config = {"ServerName": f"localhost:{prosody.port}", "UserName": "sim", "Password": "secret"}
    (map_folder / "server_config.json").write_text(json.dumps(config))
    demo = machine.start(ECOTONE, "demo", map_folder, "--five", "--listen=127.0.0.1:0", *QUICK_FLAGS)
    wait_until("the bridge is there", lambda: "logged in as sim@localhost" in demo.stderr or not demo.running)
    assert demo.running, demo.stderr

    with grpc.insecure_channel(json.loads(demo.stdout.splitlines()[0])["server"]) as channel:
        # The request is protocol_version = 1, and nothing else.
        channel.unary_unary("/ecotone.v1.OperatorService/Renew", bytes, bytes)(b"\x08\x01", timeout=60)
    wait_until("the bridge is in the new world", lambda: "joined at" in demo.stderr.partition("a new run")[2])

    surveyor = (sys.executable, ROOT / "examples/spade/surveyor.py", "--simulator=sim@localhost")
    printed = machine.run(*surveyor, f"--port={prosody.port}", "--stops=3")

    stops = [json.loads(line) for line in printed.splitlines()]
    files = [machine.folder / stop.pop("file") for stop in stops]
    assert stops == [point(0, STEP * stop) for stop in (1, 2, 3)]
    assert all(count_pixels(open_jpeg(file.read_bytes()), "rb") > 0 for file in files)
    demo.stop()
    wait_until("the bridge has left too", lambda: prosody.process.stdout.count("Client disconnected") >= 4)


@pytest.mark.parametrize(
    ("objects", "agents", "stops"), [(60, 5, 3), pytest.param(1000, 9, 16, marks=pytest.mark.full)]
)
def test_the_published_cases_of_five_godot(machine: Machine, objects: int, agents: int, stops: int) -> None:
    """Each agent does what FIVE's stock agent does, and all at the same time."""
    stack = FiveStack(machine, write_map(machine.folder / "map", lanes=agents, trees=objects - agents))
    drivers = [stack.agent(f"agent{lane}") for lane in range(agents)]
    for lane, agent in enumerate(drivers):
        assert agent.create(f"Spawner {lane + 1}") == point(lane * LANE, 0)
        agent.send("cameraMove", 0, 1, -1)
        agent.send("cameraFov", 0, 7)

    for stop in range(1, stops + 1):
        for lane, agent in enumerate(drivers):
            agent.send("color", {"r": 0.5, "g": 0.5, "b": 0, "a": 0.8})
            agent.send("moveTo", point(lane * LANE, stop * STEP))
        for lane, agent in enumerate(drivers):
            assert agent.expect("command") == point(lane * LANE, stop * STEP)
            agent.send("cameraRotate", 0, 1, 90)
            agent.send("image", 0, 0)
        for agent in drivers:
            assert count_pixels(open_picture(agent.expect("image")), "rb") > 224 * 224 / 10

    counts = stack.bridge.stop()
    assert (counts["positions"], counts["pictures"], counts["errors"]) == (agents * (stops + 1), agents * stops, 0)
