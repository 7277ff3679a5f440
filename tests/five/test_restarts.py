"""Each part goes away and comes back, and an agent still gets the one position that it is owed."""

import signal
from pathlib import Path

import grpc

from harness import ECOTONE
from harness.five_stack import QUICK_FLAGS, FiveStack, count_pixels, open_picture, point
from harness.processes import Argument, Process
from harness.xmpp import ScriptedAgent


def hold_a_move(stack: FiveStack, scout: ScriptedAgent, target: dict[str, float]) -> None:
    """Returns when the bridge has the move, which cannot end until the world is let go."""
    stack.world.send(signal.SIGSTOP)
    scout.send("moveTo", target)
    scout.say("this is refused without the world")
    scout.expect("error")


def test_a_move_that_ends_while_prosody_is_away_is_answered_once(stack: FiveStack) -> None:
    scout = stack.agent()
    scout.create()
    hold_a_move(stack, scout, point(0, 1))

    stack.prosody.process.kill()
    stack.wait_for_log("lost the XMPP server")
    stack.world.send(signal.SIGCONT)
    stack.prosody.start()
    # The bridge is back first, so prosody cannot deliver what it sends.
    stack.wait_for_log("logged in as", times=2)
    scout.reconnect()

    assert scout.expect("command") == point(0, 1)
    assert scout.move_to(point(0, 2)) == point(0, 2)
    assert scout.remaining_answers() == []


def test_a_new_world_server_gets_the_avatar_its_camera_and_its_move(stack: FiveStack) -> None:
    scout = stack.agent()
    scout.create(kind="Robot")
    scout.move_to(point(0, 3))
    scout.send("cameraRotate", 0, 1, 90)
    scout.send("cameraFov", 0, 80)
    assert scout.remaining_answers() == []
    hold_a_move(stack, scout, point(0, 6))

    stack.world.kill()
    scout.send("color", {"r": 1, "g": 1, "b": 1, "a": 1})
    stack.start_world()

    assert scout.expect("command") == point(0, 6)
    scout.send("image", 0, 0)
    assert count_pixels(open_picture(scout.expect("image")), "rb") > 0
    assert scout.remaining_answers() == []
    assert stack.bridge.stop()["reconnections"] == 1


def test_the_bridge_waits_for_a_world_follows_it_and_joins_no_other(stack: FiveStack, map_folder: Path) -> None:
    def start_world(*words: Argument) -> Process:
        return stack.machine.start(ECOTONE, *words, f"--listen={stack.address}")

    stack.bridge.stop()
    stack.world.stop()
    stack.bridge = stack.start_bridge()
    stack.wait_for_log("no world server answers")
    world = start_world("serve", map_folder, "--json", "--backend=cpu", "--threads=1")
    stack.wait_for_log("joined")

    with grpc.insecure_channel(stack.address) as channel:
        # The request is protocol_version = 1 and a new seed, so that the resumed run has only its id in common.
        channel.unary_unary("/ecotone.v1.OperatorService/Renew", bytes, bytes)(b"\x08\x01\x1a\x06seed=7", timeout=60)
    stack.wait_for_log("joined", times=2)
    world = start_world("resume", world.stop()["run"], "--json")
    stack.wait_for_log("joined", times=3)

    world.stop()
    start_world("serve", map_folder, "--seed=99", *QUICK_FLAGS)
    assert stack.bridge.exit_status() == 1
    assert "another world" in stack.bridge.stderr
    assert stack.bridge.stderr.count("joined") == 3


def test_an_avatar_outlives_its_agent_and_the_bridge(stack: FiveStack) -> None:
    def start_as_agents_do() -> tuple[ScriptedAgent, dict[str, float], bytes]:
        scout = stack.agent()
        position = scout.create()
        scout.send("cameraMove", 0, 1, -1)
        scout.send("image", 0, 0)
        return scout, position, open_picture(scout.expect("image")).tobytes()

    first = stack.agent()
    first.create()
    first.move_to(point(0, 3))
    first.close()

    second, position, view = start_as_agents_do()
    assert (position, second.remaining_answers()) == (point(0, 3), [])
    second.close()
    stack.bridge.stop()
    stack.start_bridge().first_json()

    assert start_as_agents_do()[1:] == (position, view)
