"""The commands in docs/protocol.md, as they stand, drive an animal with the real grpcurl."""

import json
import re
import shlex
from typing import Any

import pytest

from harness import ECOTONE, ROOT, needs_grpcurl
from harness.processes import Machine
from harness.world import World

pytestmark = needs_grpcurl

MANUAL = (ROOT / "docs/protocol.md").read_text()
MANUAL_ADDRESS = "127.0.0.1:7420"


def commands_under(heading: str) -> list[str]:
    section = MANUAL.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```bash\n(.*?)```", section, re.DOTALL)


def test_the_walkthrough_moves_a_fox_and_leaves(machine: Machine) -> None:
    serve, *steps = commands_under("A walk-through with grpcurl")
    program, *arguments = shlex.split(serve)
    assert program == "ecotone"
    server = machine.start(ECOTONE, *arguments, "--listen=127.0.0.1:0", "--json")
    script = "".join(steps)
    assert script.count(MANUAL_ADDRESS) == 1

    printed = machine.run("bash", "-euc", script.replace(MANUAL_ADDRESS, server.first_json()["listening"]))

    assert "ecotone.v1.AgentService" in printed.splitlines()
    lines: list[Any] = [json.loads(line) for line in printed.splitlines() if line.startswith(("{", "["))]
    species, welcome, before, after, farewell = lines
    assert "fox" in species
    assert welcome["tick"] == "0"
    assert after["agent"] == before["agent"]
    assert after["outcomes"] == [{"actionId": 1, "kind": "ACTION_KIND_GO_TO", "status": "OUTCOME_STATUS_DONE"}]
    assert after["x"] == pytest.approx(before["x"] + 3, abs=0.5)
    assert "farewell" in farewell
    assert server.stop()["remote_decisions"] >= 1


def test_grpcurl_gets_in_with_a_token_and_tls(machine: Machine) -> None:
    (command,) = commands_under("Access")
    world = World(machine)

    printed = machine.run("bash", "-euc", command, environment=world.access("agent"))

    assert json.loads(printed)["world"]["name"] == "meadow"
