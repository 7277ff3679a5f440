"""A mind that raises, answers nonsense, or is late."""

import math
import threading
import time

import numpy as np
import pytest
from support import CALM, ETERNAL, command, small_world, wait_until

import ecotone
from ecotone import ActionKind, DecisionTable, OutcomeStatus, Vector, act
from ecotone._answer import Answer, ReasonCodes
from ecotone._proto import world_pb2
from ecotone._proto.records import DECISION


def test_an_exception_costs_one_decision_and_shows_the_minds_own_traceback_once(caplog):
    doing = {}

    def clumsy(me):
        doing[me.agent] = me.doing
        return act.rest().wake_after(1 / (me.agent - 3))

    with small_world(CALM, ticks=120) as world:
        summary = ecotone.play(clumsy, server=world, every_ticks=1)
    assert (summary.errors, summary.failed_decisions, summary.decisions) == (120, 120, 7 * 120)
    assert [agent for agent, kind in doing.items() if kind != ActionKind.REST] == [3]
    assert "rabbit 3 failed at tick 0" in caplog.text
    assert "1 / (me.agent - 3)" in caplog.text
    assert caplog.text.count("Traceback") == caplog.text.count('File "') == 1
    assert len(caplog.records) == 3
    assert "100 times" in caplog.messages[-1]


@pytest.mark.parametrize("form", [lambda mind: mind, ecotone.vectorised], ids=["percepts", "table"])
def test_the_server_counts_a_failure_as_lost_time_and_records_its_reason(form, tmp_path):
    statuses = []

    def fails_at_first(seen):
        if seen.tick == 15 and not statuses:
            statuses.append(command("status", "--server", world.address))
        if seen.tick < 10:
            raise KeyError("not yet")

    with small_world(CALM, ticks=40, out=tmp_path / "run") as world:
        ours = ecotone.play(form(fails_at_first), server=world, every_ticks=1)
        theirs = world.wait()
    assert (ours.failed_decisions, ours.decisions) == (80, 240)
    assert (theirs["failed_decisions"], theirs["decisions"], theirs["remote_decisions"]) == (80, 240, 240)
    assert theirs["lost"] == [
        {"species": "rabbit", "cause": "failed", "agent_seconds": pytest.approx(8), "share": pytest.approx(0.25)}
    ]
    (client,) = statuses[0]["clients"]
    assert (client["failed_decisions"], client["decisions"]) == (80, 40)
    assert [lost["cause"] for lost in statuses[0]["lost"]] == ["failed"]
    reasons = [turn.reason for turn in ecotone.Life.load(tmp_path / "run", 1).turns]
    assert reasons == ["its mind raised KeyError"] * 10 + [""] * 30


def test_many_failures_are_split_under_4_mib_and_stay_with_their_reasons():
    answer, agents = Answer(world_pb2.Moment(), ReasonCodes()), list(range(1 << 60, (1 << 60) + 100_000))
    answer.add_failure(agents, "its mind raised KeyError")
    parts = answer.parts()
    assert max(part.ByteSize() for part in parts) < 4 << 20
    assert [agent for part in parts for agent in part.failed] == agents
    assert all(np.frombuffer(part.table, DECISION)["agent"].tolist() == list(part.failed) for part in parts)


@pytest.mark.parametrize(("max_lag", "is_too_late"), [(None, True), (1000, False), (math.inf, False)])
def test_a_detached_mind_may_set_how_late_its_actions_apply(max_lag, is_too_late):
    seen, leave = [], threading.Event()

    def slow(me):
        seen.append(me)
        if len(seen) > 1:
            return leave.set()
        wait_until(lambda: command("status", "--server", world.address)["tick"] > me.tick + 30)
        return act.rest()

    with small_world(ETERNAL, pace=10) as world:
        ecotone.play(slow, ids=[1], every_ticks=1, server=world, detached=True, max_lag=max_lag, stop=leave)
    assert (OutcomeStatus.TOO_LATE in [outcome.status for outcome in seen[1].outcomes]) == is_too_late
    assert (seen[1].doing == ActionKind.REST) != is_too_late


@pytest.mark.parametrize("max_lag", [-1, math.nan])
def test_a_lag_that_makes_no_sense_is_refused_before_connecting(max_lag):
    with pytest.raises(ValueError, match="max_lag"):
        ecotone.play(lambda me: None, max_lag=max_lag)


def test_an_exception_can_be_raised_instead(caplog):
    with small_world(CALM, ticks=5) as world, pytest.raises(KeyError) as raised:
        ecotone.play(lambda me: me.needs["love"], ids=[2], server=world, raise_errors=True)
    assert "rabbit 2 failed at tick 0" in "".join(getattr(raised.value, "__notes__", caplog.messages))


@pytest.mark.parametrize(
    ("mind", "words"),
    [
        (lambda me: "rest", "returned 'rest'"),
        (lambda me: act.drink(None), "is there one in sight?"),
        (lambda me: act.walk(Vector(1e300)), "too large"),
        (lambda me: act.rest().send(1, {"not": "text"}), "made of strings"),
        (ecotone.vectorised(lambda table: act.rest()), "returns a DecisionTable"),
        (ecotone.vectorised(lambda table: DecisionTable(table.from_percepts([*table][:1]))), "other percepts"),
    ],
)
def test_a_bad_answer_is_named_and_the_run_goes_on(mind, words, caplog):
    with small_world(CALM, ticks=3) as world:
        summary = ecotone.play(mind, server=world, every_ticks=1)
    assert (summary.tick, summary.decisions) == (3, 0)
    assert words in caplog.text


def test_missed_deadlines_are_counted_and_told_once(caplog, monkeypatch):
    monkeypatch.setattr("ecotone._client.QUIET_SECONDS", 1e9)
    calls = []

    class AfterThreeCalls:
        def is_set(self):
            return len(calls) >= 3

    def slow(me):
        time.sleep(0.2)
        calls.append(me.tick)

    with small_world(CALM, deadline_ms=1, pace=1) as world:
        summary = ecotone.play(slow, ids=[1], server=world, every_ticks=1, stop=AfterThreeCalls())
    assert summary.missed_deadlines >= 2
    assert caplog.text.count("missed the deadline") == 1
