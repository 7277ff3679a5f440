"""examples/node knows the server only from the .proto files."""

import signal

from harness import ROOT
from harness.processes import Machine
from harness.world import World

CLIENT = ROOT / "examples/node/main.js"


def test_its_foxes_catch_rabbits_and_drink(machine: Machine) -> None:
    # With no hawks and no tick before it joins, whatever is eaten is this client's doing.
    world = World(machine, "--set=species.hawk.count=0", "--wait-for=1", "--deadline=none", "--pace=max", "--ticks=600")

    done = machine.start("node", CLIENT, environment=world.access("agent")).last_json()

    assert done["tick"] == 600
    assert done["meals"] >= 20
    assert done["drinks"] >= 10
    assert world.process.last_json()["deaths"]["rabbit"]["eaten"] >= 20


def test_ctrl_c_gives_its_foxes_back(machine: Machine) -> None:
    world = World(machine)
    client = machine.start("node", CLIENT, environment=world.access("agent"))
    world.wait_for_drivers("node-fox")

    client.send(signal.SIGINT)

    assert client.last_json()["tick"] > 0
    world.wait_for_drivers()


def test_it_passes_on_a_refusal(machine: Machine) -> None:
    world = World(machine)

    client = machine.start(
        "node", CLIENT, environment=world.access("agent") | {"ECOTONE_TOKEN": "not-one-of-the-tokens"}
    )

    assert client.exit_status() == 1
    assert "UNAUTHENTICATED" in client.stderr
