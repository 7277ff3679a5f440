"""Leaving, reconnecting, and what becomes of memory."""

import json
import pickle
import signal
import threading
from contextlib import closing

import numpy as np
import pytest
from support import CALM, ETERNAL, PATIENCE, Link, command, idle, in_thread, python, small_world, wait_until

import ecotone
from ecotone import Vector
from ecotone._batch import Batch
from ecotone._memory import Memories
from ecotone._proto import agent_pb2, world_pb2


class Tally:
    """Counts each agent's percepts in its memory."""

    def __init__(self):
        self.counts = {}

    def __call__(self, me):
        me.memory["count"] = me.memory.get("count", 0) + 1
        self.counts[me.agent] = (me.tick, me.memory["count"])


def test_memory_follows_agents_to_a_client_that_joins_and_back_when_it_leaves():
    first, second, leave = Tally(), Tally(), threading.Event()
    with small_world(ETERNAL) as world:
        stays = in_thread(ecotone.play, first, server=world, every_ticks=1)
        wait_until(lambda: len(first.counts) == 8)
        visits = in_thread(ecotone.play, second, server=world, every_ticks=1, stop=leave)
        wait_until(lambda: len(second.counts) == 4)
        leave.set()
        visit = visits.result(PATIENCE)
        wait_until(lambda: min(first.counts.values())[0] > visit.tick)
    assert visit.state_hash is None
    assert stays.result(PATIENCE).state_hash
    for tick, count in [*first.counts.values(), *second.counts.values()]:
        assert count == tick + 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_is_a_clean_leave_that_hands_memory_on(number):
    program = """if True:
        import ecotone
        class Tally:
            def __call__(self, me):
                me.memory["count"] = me.memory.get("count", 0) + 1
                if me.tick == 3:
                    print("playing", flush=True)
        print(ecotone.play(Tally(), ids=[1], every_ticks=1).state_hash)
    """
    heir = Tally()
    with small_world(ETERNAL) as world, python("-c", program, server=world) as process:
        assert process.stdout.readline() == "playing\n"
        in_thread(ecotone.play, heir, server=world, every_ticks=1)
        wait_until(lambda: len(heir.counts) == 7)
        process.send_signal(number)
        assert process.communicate() == ("None\n", "")
        assert process.returncode == 0
        wait_until(lambda: 1 in heir.counts)
    tick, count = heir.counts[1]
    assert count == tick + 1


def test_a_client_can_leave_a_world_that_has_not_started():
    leave = threading.Event()
    threading.Timer(0.3, leave.set).start()
    with small_world(CALM, wait_for=2) as world:
        summary = ecotone.play(idle, server=world, stop=leave)
    assert (summary.tick, summary.state_hash) == (0, None)


def test_a_client_can_leave_a_server_that_has_gone_silent(monkeypatch):
    monkeypatch.setattr("ecotone._leave.FAREWELL_SECONDS", 0.2)
    monkeypatch.setattr("ecotone._connection.PING_TIMEOUT_MS", 1_000_000)
    leave = threading.Event()
    with small_world(CALM) as world, closing(Link(world)) as link:
        summary = ecotone.play(lambda me: link.cut() or leave.set(), ids=[1], server=link.address, stop=leave)
    assert (summary.decisions, summary.state_hash) == (1, None)


@pytest.mark.parametrize("mishap", [Link.reset, Link.cut], ids=["reset", "cut"])
def test_a_client_that_loses_its_link_gets_its_agents_back_with_their_memory(mishap, monkeypatch):
    monkeypatch.setattr("ecotone._connection.PING_EVERY_MS", 200)
    monkeypatch.setattr("ecotone._connection.PING_TIMEOUT_MS", 1_500)
    tally, leave = Tally(), threading.Event()

    def mind(me):
        tally(me)
        if len(tally.counts) == 3 and {count for _, count in tally.counts.values()} == {3}:
            mishap(link)
        if min(count for _, count in tally.counts.values()) > 6:
            leave.set()

    with small_world(ETERNAL, pace=10) as world, closing(Link(world)) as link:
        summary = ecotone.play(
            mind, "rabbit", count=3, every_ticks=1, server=link.address, stop=leave, reconnect_seconds=PATIENCE
        )
    assert summary.reconnections >= 1
    assert len(tally.counts) == 3
    assert sum(count for _, count in tally.counts.values()) == summary.decisions


def test_a_client_plays_on_in_a_resumed_world_and_forgets_its_memories(tmp_path, caplog):
    tally, run = Tally(), tmp_path / "run"
    # Its claim also names fox 9, which starves at once.
    settings = ETERNAL | {"species.fox.count": 1, "species.fox.founders.hunger": [1, 1]}
    with small_world(settings, pace=10, out=run) as world:
        playing = in_thread(ecotone.play, tally, ids=[1, 9], server=world, every_ticks=1, reconnect_seconds=PATIENCE)
        wait_until(lambda: command("status", "--server", world.address)["durable_tick"] > 20)
        world._program.process.kill()
    flags = ["--listen", world.address, "--ticks=5", "--wait-for=1", "--deadline=none", "--pace=max"]
    resumed = command("resume", run, *flags)
    summary = playing.result(PATIENCE)
    assert (summary.reconnections, summary.deaths, summary.state_hash) == (1, {"hunger": 1}, resumed["state_hash"])
    assert tally.counts[1] == (summary.tick - 1, 5)
    assert "every memory is forgotten" in caplog.text
    again = Tally()
    list(ecotone.Life.load(run, 1).replay(again))
    assert again.counts[1] == tally.counts[1]


@pytest.mark.parametrize("seconds", [0, 0.6])
def test_a_server_that_stays_away_is_an_error(seconds):
    with small_world(CALM) as world, closing(Link(world)) as link, pytest.raises(ecotone.UnreachableError):
        ecotone.play(lambda me: link.close(), ids=[1], server=link.address, reconnect_seconds=seconds)


def handed(memories):
    heir = Memories("mind")
    heir.update(Batch([agent_pb2.Percepts(memories=memories)]))
    return heir.by_agent


def test_what_json_cannot_hold_stays_behind_and_is_named(caplog):
    memories = Memories("mind")
    portable = {"home": Vector(1, 2, 3), "seen": [{"at": Vector()}, None], "fear": np.float32(0.5)}
    memories.by_agent = {1: portable | {"lock": threading.Lock(), "by_id": {7: 1}}, 2: {"large": "x" * (1 << 20)}}
    arrived = handed(memories.recall([1, 2, 3])[0].memories)
    assert arrived == {1: portable}
    assert type(arrived[1]["seen"][0]["at"]) is Vector
    assert all(words in caplog.text for words in ("memory['lock']", "memory['by_id']", "over 1 MiB"))


def test_a_memory_of_another_mind_or_that_is_no_json_object_is_ignored():
    junk = [pickle.dumps({"a": 1}), b"[1]", b"[" * 100_000, b'{"$vector": [1]}', b'{"$vector": [1, 2, 3]}']
    memories = [agent_pb2.Memory(agent=1, mind="python-json-1 mind", data=data) for data in junk]
    memories.append(agent_pb2.Memory(agent=2, mind="python-json-1 other", data=b'{"a": 1}'))
    memories.append(agent_pb2.Memory(agent=3, mind="python-json-1 mind", data=json.dumps({"a": 1}).encode()))
    assert handed(memories) == {3: {"a": 1}}


def test_many_memories_are_split_under_4_mib():
    memories = Memories("mind")
    memories.by_agent = {agent: {"notes": "x" * 1_000_000} for agent in range(10)}
    parts = memories.recall(range(10))
    assert max(part.ByteSize() for part in parts) < 4 << 20
    assert [part.more for part in parts] == [True] * (len(parts) - 1) + [False]
    assert handed(memory for part in parts for memory in part.memories) == memories.by_agent


def test_memory_is_dropped_for_the_dead_the_released_and_a_new_run():
    memories = Memories("mind")
    memories.join(world_pb2.Moment(run_id="first"))
    memories.by_agent.update({agent: {"a": 1} for agent in (1, 2, 3)})
    memories.update(Batch([agent_pb2.Percepts(released=[1], deaths=[agent_pb2.Death(agent=2)])]))
    memories.join(world_pb2.Moment(run_id="first", tick=9))
    assert list(memories.by_agent) == [3]
    memories.join(world_pb2.Moment(run_id="second"))
    assert not memories.by_agent
