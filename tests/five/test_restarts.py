"""Each part goes away and comes back, and an agent still gets the one position that it is owed."""

import signal
from pathlib import Path

import grpc

from harness import ECOTONE
from harness.farm import QUICK, Farm, count_pixels, open_picture, point
from harness.processes import Process, Word
from harness.xmpp import Puppet


def hold_a_move(farm: Farm, scout: Puppet, target: dict[str, float]) -> None:
    """Returns when the bridge has the move, which cannot end until the world is let go."""
    farm.world.send(signal.SIGSTOP)
    scout.send("moveTo", target)
    scout.say("this is refused without the world")
    scout.expect("error")


def test_a_move_that_ends_while_prosody_is_away_is_answered_once(farm: Farm) -> None:
    scout = farm.agent()
    scout.create()
    hold_a_move(farm, scout, point(0, 1))

    farm.prosody.process.kill()
    farm.wait_for_log("lost the XMPP server")
    farm.world.send(signal.SIGCONT)
    farm.prosody.start()
    # The bridge is back first, so prosody cannot deliver what it sends.
    farm.wait_for_log("logged in as", times=2)
    scout.reconnect()

    assert scout.expect("command") == point(0, 1)
    assert scout.move_to(point(0, 2)) == point(0, 2)
    assert scout.rest() == []


def test_a_new_world_server_gets_the_avatar_its_camera_and_its_move(farm: Farm) -> None:
    scout = farm.agent()
    scout.create(kind="Robot")
    scout.move_to(point(0, 3))
    scout.send("cameraRotate", 0, 1, 90)
    scout.send("cameraFov", 0, 80)
    assert scout.rest() == []
    hold_a_move(farm, scout, point(0, 6))

    farm.world.kill()
    scout.send("color", {"r": 1, "g": 1, "b": 1, "a": 1})
    farm.start_world()

    assert scout.expect("command") == point(0, 6)
    scout.send("image", 0, 0)
    assert count_pixels(open_picture(scout.expect("image")), "rb") > 0
    assert scout.rest() == []
    assert farm.bridge.stop()["reconnections"] == 1


def test_the_bridge_waits_for_a_world_follows_it_and_joins_no_other(farm: Farm, map_folder: Path) -> None:
    def start_world(*words: Word) -> Process:
        return farm.machine.start(ECOTONE, *words, f"--listen={farm.address}")

    farm.bridge.stop()
    farm.world.stop()
    farm.bridge = farm.start_bridge()
    farm.wait_for_log("no world server answers")
    world = start_world("serve", map_folder, "--json", "--backend=cpu", "--threads=1")
    farm.wait_for_log("joined")

    with grpc.insecure_channel(farm.address) as channel:
        # The request is protocol_version = 1 and a new seed, so that the resumed run has only its id in common.
        channel.unary_unary("/ecotone.v1.OperatorService/Renew", bytes, bytes)(b"\x08\x01\x1a\x06seed=7", timeout=60)
    farm.wait_for_log("joined", times=2)
    world = start_world("resume", world.stop()["run"], "--json")
    farm.wait_for_log("joined", times=3)

    world.stop()
    start_world("serve", map_folder, "--seed=99", *QUICK)
    assert farm.bridge.exit_status() == 1
    assert "another world" in farm.bridge.stderr
    assert farm.bridge.stderr.count("joined") == 3


def test_an_avatar_outlives_its_agent_and_the_bridge(farm: Farm) -> None:
    def start_as_agents_do() -> tuple[Puppet, dict[str, float], bytes]:
        scout = farm.agent()
        position = scout.create()
        scout.send("cameraMove", 0, 1, -1)
        scout.send("image", 0, 0)
        return scout, position, open_picture(scout.expect("image")).tobytes()

    first = farm.agent()
    first.create()
    first.move_to(point(0, 3))
    first.close()

    second, position, view = start_as_agents_do()
    assert (position, second.rest()) == (point(0, 3), [])
    second.close()
    farm.bridge.stop()
    farm.start_bridge().first_json()

    assert start_as_agents_do()[1:] == (position, view)
