"""One seed gives one history, however the minds are spread over hosts. The meadow's foxes have memory."""

import signal
from typing import Any

import pytest

from harness import ECOTONE
from harness.network import Network
from harness.processes import Machine
from harness.world import World

pytestmark = pytest.mark.full

LOCKSTEP = ("--seed=7", "--deadline=none", "--pace=max")


def hash_in_one_process(machine: Machine, ticks: int) -> Any:
    run = machine.start(ECOTONE, "run", "--json", "--backend=cpu", "--seed=7", f"--ticks={ticks}")
    return run.last_json()["state_hash"]


def test_three_hosts_give_the_hash_of_one_process(machine: Machine, network: Network) -> None:
    world = World(network.add_host(), *LOCKSTEP, "--wait-for=3", "--ticks=1500")
    hosts = [world.join(network.add_host(), name) for name in "abc"]

    summary = world.process.last_json()

    assert summary["state_hash"] == hash_in_one_process(machine, 1500)
    assert summary["remote_decisions"] == summary["decisions"]
    reports = [host.last_json() for host in hosts]
    assert sum(report["decisions"] for report in reports) == summary["decisions"]
    for report in reports:
        assert report["state_hash"] == summary["state_hash"]
        assert report["decisions"] > summary["decisions"] / 5


def test_joining_and_leaving_do_not_change_the_history(machine: Machine, network: Network) -> None:
    world = World(network.add_host(), *LOCKSTEP, "--wait-for=3")
    addresses = {name: network.add_host() for name in "abcd"}
    hosts = {name: world.join(addresses[name], name) for name in "abc"}
    world.wait_ticks(300)

    hosts["d"] = world.join(addresses["d"], "d")
    for client in world.wait_for_drivers(*"abcd")["clients"]:
        assert client["address"].startswith(f"{addresses[client['name']].address}:")
        assert client["token"] == "agent"
    world.wait_ticks(200)

    assert hosts.pop("a").stop()["state_hash"] is None
    assert world.wait_for_drivers(*"bcd")["server_agents"] == 0
    world.wait_ticks(200)

    # The last to leave hands every memory to the server's own minds.
    for host in hosts.values():
        assert host.stop()["decisions"] > 0
    world.wait_for_drivers()
    world.wait_ticks(200)

    summary = world.process.stop()
    assert summary["state_hash"] == hash_in_one_process(machine, summary["ticks"])


def test_memory_lost_in_a_crash_does_change_it(machine: Machine, network: Network) -> None:
    """The control: without this difference, the test above would pass even if no memory were handed over."""
    world = World(network.add_host(), *LOCKSTEP, "--wait-for=2")
    doomed, _ = (world.join(network.add_host(), name) for name in "ab")
    world.wait_ticks(300)

    doomed.send(signal.SIGKILL)
    world.wait_for_drivers("b")
    world.wait_ticks(200)

    summary = world.process.stop()
    assert summary["state_hash"] != hash_in_one_process(machine, summary["ticks"])
