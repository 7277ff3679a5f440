"""A mind that raises, answers nonsense, or is late."""

import time

import pytest
from support import CALM, small_world

import ecotone
from ecotone import ActionKind, DecisionTable, Vector, act


def test_an_exception_costs_one_decision_and_shows_the_minds_own_traceback_once(caplog):
    doing = {}

    def clumsy(me):
        doing[me.agent] = me.doing
        return act.rest().wake_after(1 / (me.agent - 3))

    with small_world(CALM, ticks=120) as world:
        summary = ecotone.play(clumsy, server=world, every_ticks=1)
    assert (summary.errors, summary.decisions) == (120, 7 * 120)
    assert [agent for agent, kind in doing.items() if kind != ActionKind.REST] == [3]
    assert "rabbit 3 failed at tick 0" in caplog.text
    assert "1 / (me.agent - 3)" in caplog.text
    assert caplog.text.count("Traceback") == caplog.text.count('File "') == 1
    assert len(caplog.records) == 3
    assert "100 times" in caplog.messages[-1]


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
