"""The XMPP server that SPADE 4 ships."""

from pathlib import Path

from harness import ECOTONE
from harness.five_stack import QUICK_FLAGS, STEP, count_pixels, open_picture, point
from harness.processes import Argument, Machine, Process
from harness.xmpp import SIMULATOR, Pyjabber, ScriptedAgent


def test_the_bridge_registers_logs_in_and_serves_an_agent(machine: Machine, map_folder: Path) -> None:
    world = machine.start(ECOTONE, "serve", map_folder, "--listen=127.0.0.1:0", *QUICK_FLAGS)
    server = Pyjabber(machine)

    def start_bridge(*flags: Argument) -> Process:
        address = world.first_json()["listening"]
        return machine.start(ECOTONE, "five", "--json", f"--server={address}", server.flag, *flags)

    bridge = start_bridge()
    assert bridge.first_json()["jid"] == SIMULATOR
    assert "keeps trying" not in bridge.stderr

    scout = ScriptedAgent("scout", server)
    assert scout.create(kind="Robot") == point(0, 0)
    assert scout.move_to(point(0, STEP)) == point(0, STEP)
    scout.send("cameraRotate", 0, 1, 90)
    scout.send("image", 0, 0)
    assert count_pixels(open_picture(scout.expect("image")), "rb") > 0
    assert scout.remaining_answers() == []

    for flag, cause in [
        ("--password=wrong", "has another password"),
        ("--jid=fiveserver@farm.test", "serves the domain localhost, and not farm.test"),
    ]:
        refused = start_bridge(flag)
        assert refused.exit_status() == 2
        assert cause in refused.stderr
    assert bridge.stop()["reconnections"] == 0
