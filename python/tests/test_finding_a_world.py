"""Waiting for a server, and which worlds a client follows when it has lost its own."""

import threading

import grpc
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from support import CALM, ETERNAL, PATIENCE, ROOT, command, idle, in_thread, run_python, small_world, wait_until

import ecotone
from ecotone import avatars


@pytest.fixture
def free_address():
    with small_world(CALM) as world:
        return world.address


def world_at(address, *flags, **options):
    return small_world(ETERNAL, arguments=["--listen", address, *flags], **options)


def crash(world):
    world._program.process.kill()
    world.close()


@pytest.fixture(scope="module")
def renew(tmp_path_factory):
    """The package has no operator's messages, so these come from the .proto file."""
    descriptors, pool = tmp_path_factory.mktemp("proto") / "operator.binpb", descriptor_pool.DescriptorPool()
    flags = [f"-I{ROOT / 'proto/proto'}", f"-o{descriptors}", "--include_imports", "ecotone/v1/operator.proto"]
    run_python("-m", "grpc_tools.protoc", *flags)
    for file in descriptor_pb2.FileDescriptorSet.FromString(descriptors.read_bytes()).file:
        pool.Add(file)
    request = message_factory.GetMessageClass(pool.FindMessageTypeByName("ecotone.v1.RenewRequest"))

    def renew(world, scenario="", changes=()):
        with grpc.insecure_channel(world.address) as channel:
            call = channel.unary_unary("/ecotone.v1.OperatorService/Renew", request.SerializeToString)
            call(request(protocol_version=1, scenario=scenario, changes=changes), timeout=PATIENCE)

    return renew


class Visitor:
    """A client on a thread of its own, which notes the worlds that it has seen."""

    def __init__(self, address, **claim):
        self.worlds, self._leave = set(), threading.Event()
        options = {"server": address, "every_ticks": 1, "reconnect_seconds": PATIENCE, "stop": self._leave}
        self.playing = in_thread(ecotone.play, ecotone.vectorised(self._note), brief=True, **options, **claim)

    def await_world(self, name, seed):
        self.worlds.clear()
        wait_until(lambda: (name, seed) in self.worlds or self.playing.done())
        assert not self.playing.done(), self.playing.result()

    def leave(self):
        self._leave.set()
        return self.playing.result(PATIENCE)

    def _note(self, table):
        self.worlds.add((table.world.name, table.world.seed))


def name_seen_by_avatars(address):
    with avatars.connect(address, wait_seconds=PATIENCE) as fleet:
        return fleet.world.name


@pytest.mark.parametrize(
    ("client", "expected"),
    [
        (lambda address: ecotone.play(idle, server=address, reconnect_seconds=PATIENCE).decisions, 8),
        (lambda address: ecotone.describe(address, wait_seconds=PATIENCE).name, "meadow"),
        (name_seen_by_avatars, "meadow"),
    ],
    ids=["play", "describe", "avatars"],
)
def test_a_client_started_before_its_server_waits_and_says_so_once(client, expected, free_address, caplog):
    result = in_thread(client, free_address)
    wait_until(lambda: caplog.messages)
    with world_at(free_address, ticks=1):
        assert result.result(PATIENCE) == expected
    assert caplog.messages == [f"waiting up to {PATIENCE} s for a world server at {free_address}"]


def test_there_is_no_wait_with_no_time_nor_for_a_local_world_that_has_ended(dead_address, caplog):
    with pytest.raises(ecotone.UnreachableError):
        ecotone.play(idle, server=dead_address, reconnect_seconds=0)
    with small_world(CALM) as world:
        world.stop()
        with pytest.raises(ecotone.UnreachableError):
            ecotone.play(idle, server=world)
    assert not caplog.text


def test_a_client_that_waits_can_leave(dead_address, caplog):
    visitor = Visitor(dead_address)
    wait_until(lambda: caplog.messages)
    summary = visitor.leave()
    assert (summary.decisions, summary.state_hash) == (0, None)


def test_a_client_follows_a_restart_and_refuses_an_unrelated_world(free_address):
    visitor = Visitor(free_address)
    for _ in range(2):
        with world_at(free_address, seed=1, pace=1) as own:
            visitor.await_world("meadow", 1)
            crash(own)
    with world_at(free_address, seed=2) as other:
        with pytest.raises(ecotone.WrongWorldError, match=r"unrelated world \(meadow, seed 2\).*\(meadow, seed 1\)"):
            visitor.playing.result(PATIENCE)
        assert other.stop()["ticks"] == 0


def test_a_client_follows_a_renewal_to_other_species(renew):
    with small_world(ETERNAL, seed=1, pace=1) as world:
        visitor = Visitor(world.address)
        visitor.await_world("meadow", 1)
        renew(world, "vicsek", ["seed=3"])
        visitor.await_world("vicsek", 3)
        assert visitor.leave().reconnections == 1
        assert world.stop()["scenario"] == "vicsek"


def test_a_client_follows_a_renewal_and_then_a_resume_of_that(renew, tmp_path):
    with small_world(ETERNAL, seed=1, pace=10, out=tmp_path / "run") as world:
        visitor = Visitor(world.address)
        visitor.await_world("meadow", 1)
        renew(world, changes=["seed=3"])
        visitor.await_world("meadow", 3)
        wait_until(lambda: command("status", "--server", world.address)["durable_tick"])
        crash(world)
    (renewed,) = set(tmp_path.iterdir()) - {tmp_path / "run"}
    resumed = command("resume", renewed, "--listen", world.address, "--ticks=5", "--wait-for=1", "--pace=max")
    summary = visitor.playing.result(PATIENCE)
    assert (summary.reconnections, summary.state_hash) == (2, resumed["state_hash"])
