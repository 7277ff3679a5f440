"""`ecotone.ray.play` on two real Ray nodes."""

import logging
import os
import subprocess
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import ETERNAL, small_world, wait_until

import ecotone
import ecotone.ray
from ecotone import ActionKind, Decision, DecisionTable, LocalWorld, Percept, PerceptTable, act

pytest_plugins = ["ray_cluster"]

# On a busy machine, Ray takes longer to replace a process than a world waits by default.
PATIENT = "--patience=120"


def fox(me: Percept) -> Decision:
    me.memory["looks"] = me.memory.get("looks", 0) + 1
    if me.doing == ActionKind.HUNT:
        return act.carry_on()
    if me.prey and not me.failed():
        return act.hunt(me.prey)
    return act.walk(me.heading.turned(me.random.gauss(0, 20) + me.memory["looks"]))


@ecotone.vectorised
def rabbits(us: PerceptTable) -> DecisionTable:
    decisions = DecisionTable(us)
    decisions.act(ActionKind.FLEE, us.threat.seen, point=us.threat.position)
    decisions.act(ActionKind.GRAZE, us.random() < 0.5, point=us.plant)
    decisions.act(ActionKind.REST)
    return decisions


def test_two_nodes_give_the_hash_of_one_process() -> None:
    minds: dict[str, ecotone.Mind] = {"fox": fox, "rabbit": rabbits}
    with LocalWorld(ticks=300) as world:
        alone = ecotone.play(minds, server=world)

    with LocalWorld(ticks=300, wait_for=4) as world:
        summaries = ecotone.ray.play(minds, server=world, processes=4)
        assert world.wait()["deaths"]["rabbit"]["eaten"] > 0

    assert [summary.state_hash for summary in summaries] == [alone.state_hash] * 4
    assert sum(summary.decisions for summary in summaries) == alone.decisions
    assert all(summary.decisions > alone.decisions / 8 and not summary.errors for summary in summaries)
    assert len({summary.node for summary in summaries}) == 2


def test_a_count_is_for_all_processes_together_and_they_are_spread() -> None:
    with LocalWorld(ticks=10, wait_for=2) as world:
        summaries = ecotone.ray.play(fox, "fox", count=5, every_ticks=1, server=world, processes=2)

    assert [summary.decisions for summary in summaries] == [20, 30]
    assert summaries[0].node != summaries[1].node


def test_the_token_and_the_authority_travel_with_the_mind(tmp_path: Path) -> None:
    certificate, key, tokens = tmp_path / "tls.crt", tmp_path / "tls.key", tmp_path / "tokens.toml"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=world -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True)
    tokens.write_text('format = 1\n[[token]]\nname = "ray"\nsecret = "sixteen-or-more-letters"\nrole = "agent"\n')

    with LocalWorld(ticks=10, arguments=["--tokens", tokens, "--tls-cert", certificate, "--tls-key", key]) as world:
        with pytest.raises(ecotone.BadTokenError):
            ecotone.ray.play(fox, "fox", server=world, processes=1, ca=certificate, token="some-other-secret")
        (summary,) = ecotone.ray.play(
            fox, "fox", server=world, processes=1, ca=certificate, token="sixteen-or-more-letters"
        )

    assert summary.decisions > 0


def test_a_mind_may_write_to_its_arrays() -> None:
    calls = np.zeros(100_000)

    def learner(_: Percept) -> None:
        calls[0] += 1

    with LocalWorld(ticks=10) as world:
        (summary,) = ecotone.ray.play(learner, "fox", server=world, processes=1, raise_errors=True)

    assert summary.decisions > 0


def clumsy(me: Percept) -> None:
    if me.tick == 3:
        raise KeyError("no such burrow")


def test_an_error_keeps_its_class_traceback_agent_and_tick() -> None:
    with LocalWorld(wait_for=2) as world, pytest.raises(KeyError) as caught:
        ecotone.ray.play(clumsy, "fox", every_ticks=1, server=world, processes=2, raise_errors=True)

    shown = "".join(traceback.format_exception(caught.value))
    for part in ("no such burrow", "in clumsy", "the mind of fox", "failed at tick 3"):
        assert part in shown


def test_by_default_an_error_costs_one_decision_and_is_shown_here(capfd: pytest.CaptureFixture[str]) -> None:
    with LocalWorld(ticks=10) as world:
        (summary,) = ecotone.ray.play(clumsy, "fox", count=4, every_ticks=1, server=world, processes=1)

    assert (summary.errors, summary.failed_decisions, summary.decisions) == (4, 4, 36)
    wait_until(lambda: "no such burrow" in capfd.readouterr().err)


def test_a_refusal_keeps_its_class() -> None:
    with LocalWorld(settings={"species.fox.count": 0}) as world, pytest.raises(ecotone.NoFreeAgentError):
        ecotone.ray.play(fox, "fox", count=2, server=world, processes=2)


def test_a_process_that_keeps_dying_is_given_up() -> None:
    with (
        LocalWorld(arguments=[PATIENT]) as world,
        pytest.raises(ecotone.EcotoneError, match="ray-0 was lost, and has no restart left"),
    ):
        ecotone.ray.play(lambda _: os._exit(1), "fox", server=world, processes=1, restarts=1)


def test_a_replacement_that_comes_too_late_says_what_to_change() -> None:
    with small_world(arguments=["--patience=0"]) as world, pytest.raises(ecotone.UnreachableError, match="--patience"):
        ecotone.ray.play(lambda _: os._exit(1), "fox", server=world, processes=1, reconnect_seconds=0)


def test_it_waits_for_a_server_that_has_not_started(caplog: pytest.LogCaptureFixture) -> None:
    with small_world() as gone:
        pass
    with ThreadPoolExecutor() as pool:
        playing = pool.submit(ecotone.ray.play, fox, "fox", server=gone.address, processes=1, reconnect_seconds=60)
        wait_until(lambda: "waiting up to 60 s" in caplog.text)
        with small_world(ticks=10, arguments=["--listen", gone.address]):
            (summary,) = playing.result()

    assert summary.tick == 10


def test_a_replacement_refuses_an_unrelated_world(tmp_path: Path) -> None:
    def dies_when_told(_: Percept) -> None:
        (tmp_path / "playing").touch()
        while not (tmp_path / "die").exists():
            time.sleep(0.01)
        os._exit(1)

    with ThreadPoolExecutor() as pool:
        with small_world(ETERNAL, seed=1, arguments=["--patience=0"]) as own:
            playing = pool.submit(ecotone.ray.play, dies_when_told, server=own.address, processes=1, restarts=1)
            wait_until((tmp_path / "playing").exists)
        with small_world(ETERNAL, seed=2, arguments=["--listen", own.address]), pytest.raises(ecotone.WrongWorldError):
            (tmp_path / "die").touch()
            playing.result()


def test_a_process_with_no_room_is_named_and_does_not_hold_up_the_end(
    monkeypatch: pytest.MonkeyPatch, caplog: pytest.LogCaptureFixture
) -> None:
    monkeypatch.setattr("ecotone.ray._process.PLACING_SECONDS", 0)
    with LocalWorld(ticks=10, wait_for=2) as world, caplog.at_level(logging.WARNING):
        summaries = ecotone.ray.play(fox, "fox", server=world, processes=3, cpus=2)

    (unplaced,) = {"ray-0", "ray-1", "ray-2"} - {summary.name for summary in summaries}
    assert f"{unplaced} is waiting for a Ray node" in caplog.text


def test_a_lost_nodes_process_starts_again_on_the_other(cluster: Any, tmp_path: Path) -> None:
    def signs_in(me: Percept) -> Decision:
        (tmp_path / str(os.getpid())).touch()
        return fox(me)

    stop = threading.Event()
    with LocalWorld(wait_for=2, pace=5, arguments=[PATIENT]) as world, ThreadPoolExecutor() as pool:
        playing = pool.submit(ecotone.ray.play, signs_in, "fox", server=world, processes=2, stop=stop)
        try:
            wait_until(lambda: len(list(tmp_path.iterdir())) == 2)
            (worker,) = cluster.worker_nodes
            cluster.remove_node(worker, allow_graceful=False)
            wait_until(lambda: len(list(tmp_path.iterdir())) == 3)
        finally:
            stop.set()
        summaries = playing.result()

    assert sorted(summary.restarts for summary in summaries) == [0, 1]
    assert {summary.node for summary in summaries} == {cluster.head_node.node_id}
    assert all(summary.decisions > 0 and summary.state_hash is None for summary in summaries)
