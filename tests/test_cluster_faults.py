"""The world runs on when a host dies, freezes, is cut off or is far away, and each agent keeps one controller."""

import signal
import sys
from dataclasses import dataclass

import pytest

from harness import ROOT
from harness.network import Network
from harness.processes import Machine, Process, wait_until
from harness.world import Status, World

pytestmark = pytest.mark.full

FOXES = 60
# Foxes that neither breed nor die, so that their decisions can be counted exactly.
STEADY_FOXES = [
    f"--set=species.fox.{setting}"
    for setting in (
        f"count={FOXES}",
        "breeding.gestation=100000",
        "body.lifespan=[1000000, 1000000]",
        "body.thirst_seconds=1000000",
        "body.upkeep=0.001",
    )
]
EVERY_FOX_EVERY_TICK = ("--species=fox", "--every-ticks=1", "--reconnect=120")


@dataclass
class Cluster:
    world: World
    machines: dict[str, Machine]
    hosts: dict[str, Process]

    def assert_each_fox_is_driven_once_by(self, *names: str) -> None:
        """Over a stretch with no miss, these clients have all the foxes, and decide once a tick for each."""

        def quiet_stretch() -> tuple[Status, Status] | None:
            start = self.world.wait_for_drivers(*names)
            end = self.world.wait_ticks(30)
            keeping_up = all(client["state"] != "behind" for client in start["clients"] + end["clients"])
            return (start, end) if keeping_up and _client_states(start) == _client_states(end) else None

        start, end = wait_until("30 ticks pass without a miss or a move", quiet_stretch)
        assert sum(client["agents"] for client in end["clients"]) == FOXES
        for before, after in zip(start["clients"], end["clients"], strict=True):
            rounds, odd = divmod(after["decisions"] - before["decisions"], after["agents"])
            assert odd == 0
            # A look may come before or after the answer to its tick.
            assert rounds == pytest.approx(end["tick"] - start["tick"], abs=1)

    def finish(self) -> None:
        summary = self.world.process.stop()
        assert summary["populations"]["fox"] == FOXES
        assert summary["remote_decisions"] <= FOXES * (summary["ticks"] + 1)
        for host in self.hosts.values():
            assert host.last_json()["state_hash"] == summary["state_hash"]


def _client_states(status: Status) -> list[tuple[int, int, int]]:
    return [(client["id"], client["agents"], client["missed_deadlines"]) for client in status["clients"]]


@pytest.fixture
def cluster(network: Network) -> Cluster:
    world = World(network.add_host(), *STEADY_FOXES, "--wait-for=3", "--deadline=200", "--patience=2", "--pace=4")
    machines = {name: network.add_host() for name in "abc"}
    hosts = {name: world.join(machine, name, *EVERY_FOX_EVERY_TICK) for name, machine in machines.items()}
    cluster = Cluster(world, machines, hosts)
    cluster.assert_each_fox_is_driven_once_by("a", "b", "c")
    return cluster


def test_a_killed_hosts_foxes_pass_to_the_others_and_at_last_to_the_server(cluster: Cluster) -> None:
    cluster.hosts.pop("a").send(signal.SIGKILL)
    cluster.assert_each_fox_is_driven_once_by("b", "c")

    for name in "bc":
        cluster.hosts.pop(name).send(signal.SIGKILL)
    cluster.world.wait_for_drivers()
    status = cluster.world.wait_ticks(30)
    assert status["server_agents"] == status["agents"]

    cluster.hosts["a"] = cluster.world.join(cluster.machines["a"], "a", *EVERY_FOX_EVERY_TICK)
    cluster.assert_each_fox_is_driven_once_by("a")
    cluster.finish()


def test_a_frozen_host_is_passed_over_and_gets_foxes_back_when_it_thaws(cluster: Cluster) -> None:
    missed = cluster.world.status()["missed_deadlines"]

    cluster.hosts["a"].send(signal.SIGSTOP)
    cluster.assert_each_fox_is_driven_once_by("b", "c")
    assert cluster.world.status()["missed_deadlines"] > missed

    cluster.hosts["a"].send(signal.SIGCONT)
    cluster.assert_each_fox_is_driven_once_by("a", "b", "c")
    cluster.finish()
    assert cluster.hosts["a"].last_json()["reconnections"] >= 1


def test_a_host_that_is_cut_off_gets_foxes_back_with_its_link(cluster: Cluster, network: Network) -> None:
    network.disconnect(cluster.machines["a"])
    cluster.assert_each_fox_is_driven_once_by("b", "c")

    network.reconnect(cluster.machines["a"])
    cluster.assert_each_fox_is_driven_once_by("a", "b", "c")
    cluster.finish()
    assert cluster.hosts["a"].last_json()["reconnections"] >= 1


def test_foxes_behind_200_ms_of_delay_still_catch_rabbits(network: Network) -> None:
    # With no hawks, no tick before it joins and no giving up on it, whatever is eaten is the far host's doing.
    timing = ("--wait-for=1", "--deadline=100", "--patience=120", "--pace=2")
    world = World(network.add_host(), "--set=species.hawk.count=0", *timing)
    far = network.add_host()
    proxy = far.start(sys.executable, ROOT / "tests/harness/delay_proxy.py", world.address, 100)
    host = world.join(far, "far", "--species=fox", "--server", proxy.first_json()["listening"])

    (client,) = world.wait_ticks(400)["clients"]
    summary = world.process.stop()

    assert client["agents"] > 100
    assert client["missed_deadlines"] > 0
    assert summary["deaths"]["rabbit"]["eaten"] >= 10
    report = host.last_json()
    assert report["reconnections"] == 0
    # Only the answers that were still on their way at the end are missing, and none is counted twice.
    assert 0 <= report["decisions"] - summary["remote_decisions"] <= summary["populations"]["fox"]
