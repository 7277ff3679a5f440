"""Foxes with Python minds starve in different ways, and the recording says which."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ecotone
import grpc
import pytest
from ecotone import ActionKind, Decision, Mind, Percept, act
from ecotone._proto import explain_pb2
from google.protobuf.json_format import ParseDict

from harness import ECOTONE, ROOT
from harness.processes import TIMEOUT_SECONDS, Argument, Machine, Process, wait_until

# One fox among slow rabbits. Every pounce succeeds, and with no meal it starves after 30 s.
WARREN = """
format = 1
name = "warren"
terrain = { width = 32, depth = 32, scale = 24, burrows = 0 }

[species.rabbit]
count = 60
grazes = ["grass"]
body = { speed = 0.3, upkeep = 0, thirst_seconds = 1e6 }
founders.urge = [0, 0]

[species.fox]
count = 1
prey.rabbit = { adult = 1, young = 1 }
body = { upkeep = 1, reserve = 60, thirst_seconds = 1e6 }
hunting = { detection = 10, handling_seconds = 2 }
breeding.newborn_reserve = 10
founders = { hunger = [0.5, 0.5], urge = [0, 0] }
"""
FOX = 61
TICKS = 320
# The real time in which this world goes on for six simulated seconds, which is far too late for an action.
LAG_MS = 600
LIVE = ("--pace=10", "--deadline=100")


def good_fox(me: Percept) -> Decision:
    return hunt_or_wander(me, is_hungry=me.needs["hunger"] > 0.3)


def bad_fox(me: Percept) -> Decision:
    return hunt_or_wander(me, is_hungry=me.needs["hunger"] < 0.3)


def sleepy_fox(me: Percept) -> Decision:
    time.sleep(LAG_MS / 1000)
    return good_fox(me)


def hunt_or_wander(me: Percept, is_hungry: bool) -> Decision:
    """Uses memory and chance, so that repeating its decisions needs both."""
    turns = me.memory.get("turns", 0) + 1
    me.memory["turns"] = turns
    if me.doing == ActionKind.HUNT:
        return act.carry_on()
    if me.prey and is_hungry:
        return act.hunt(me.prey).because("prey is {0} tiles away", me.prey.distance)
    return act.walk(me.heading.turned(me.random.gauss(0, 60))).with_id(turns).because("this is stroll {0}", turns)


@dataclass(frozen=True)
class Run:
    machine: Machine
    folder: Path
    server: Process

    @classmethod
    def serve(cls, machine: Machine, *flags: Argument) -> "Run":
        scenario = machine.folder / "warren.toml"
        folder = machine.folder / "run"
        scenario.write_text(WARREN)
        usual = ("--json", "--listen=127.0.0.1:0", "--wait-for=1", "--threads=1", "--backend=cpu")
        return cls(machine, folder, machine.start(ECOTONE, "serve", scenario, "--out", folder, *usual, *flags))

    @property
    def address(self) -> str:
        return str(self.server.first_json()["listening"])

    def play(self, mind: Mind, lag_ms: int = 0) -> ecotone.Summary:
        address = self.address
        if lag_ms:
            proxy = self.machine.start(sys.executable, ROOT / "tests/harness/delay_proxy.py", address, lag_ms // 2)
            address = proxy.first_json()["listening"]
        summary = ecotone.play(mind, "fox", server=address, token="", ca="", name="pupil", raise_errors=True)
        self.server.output()
        return summary

    def call(self, method: str, **fields: Any) -> Any:
        request = getattr(explain_pb2, f"{method}Request")(protocol_version=1, **fields)
        with grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)]) as channel:
            call: Any = channel.unary_unary(f"/ecotone.v1.ExplainService/{method}")
            reply = call(request.SerializeToString(), timeout=TIMEOUT_SECONDS)
        return getattr(explain_pb2, f"{method}Response").FromString(reply)

    def ask(self, command: str, *flags: Argument) -> Any:
        return self.machine.start(ECOTONE, command, self.folder, "--json", *flags).last_json()


@pytest.fixture(scope="module", autouse=True)
def untraced() -> Iterator[None]:
    """Minds play in this process, which has the user's variables."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OTEL_SDK_DISABLED", "true")
        yield


def test_a_slow_link_is_blamed_on_the_network_and_the_run_replays(machine: Machine) -> None:
    run = Run.serve(machine, *LIVE, f"--ticks={TICKS}")

    summary = run.play(good_fox, lag_ms=LAG_MS)

    life = run.ask("explain", "--agent", FOX)
    assert (life["death"]["cause"], life["verdict"]["blame"]) == ("hunger", "network")
    assert life["delays"]["missed_deadlines"] == summary.missed_deadlines > 0
    replay = run.ask("replay")
    assert (replay["ticks"], replay["state_hash"], replay["verified"]) == (TICKS, summary.state_hash, True)


def test_the_same_fox_on_a_fast_link_lives(machine: Machine) -> None:
    run = Run.serve(machine, *LIVE, f"--ticks={TICKS}")

    run.play(good_fox)

    life = run.ask("explain", "--agent", FOX)
    assert not life.get("death")
    assert life["hunting"]["kills"] > 0


def test_a_mind_that_sleeps_is_blamed_itself(machine: Machine) -> None:
    run = Run.serve(machine, *LIVE, f"--ticks={TICKS}")

    run.play(sleepy_fox)

    life = run.ask("explain", "--agent", FOX)
    assert (life["death"]["cause"], life["verdict"]["blame"]) == ("hunger", "slow_mind")


def test_bad_logic_is_blamed_and_its_life_tests_the_mended_mind(machine: Machine) -> None:
    run = Run.serve(machine, "--pace=max", "--deadline=none", f"--ticks={TICKS}")
    run.play(bad_fox)

    life = ecotone.Life.load(run.folder, agent=FOX, binary=ECOTONE)

    assert life.death
    assert (life.death.cause, life.death.blame) == ("hunger", "logic")
    assert [death["agent"] for death in run.ask("explain", "--species=fox")["deaths"]] == [FOX]
    assert {retake.changed for retake in life.replay(bad_fox)} == {False}
    changes = [retake.decision.action for retake in life.replay(good_fox) if retake.changed]
    assert {action and action.kind for action in changes} == {ActionKind.HUNT}


def test_late_answers_that_take_effect_replay_to_the_same_hash(machine: Machine) -> None:
    def dawdler(me: Percept) -> Decision:
        time.sleep(0.01)
        return good_fox(me)

    run = Run.serve(machine, "--pace=20", "--deadline=1", "--ticks=200")

    summary = run.play(dawdler)

    assert summary.missed_deadlines > 0
    replay = run.ask("replay")
    assert (replay["state_hash"], replay["verified"]) == (summary.state_hash, True)


def test_a_live_world_answers_over_grpc_as_its_folder_does(machine: Machine) -> None:
    run = Run.serve(machine, "--pace=20", "--deadline=none")
    questions: dict[str, dict[str, Any]] = {
        "ListDeaths": {"species": "fox"},
        "ExplainLife": {"agent": FOX},
        "ExplainDecision": {"agent": FOX, "tick": 100},
    }
    with ThreadPoolExecutor() as pool:
        playing = pool.submit(run.play, bad_fox)
        try:
            wait_until("the fox dies", lambda: playing.done() or run.call("ListDeaths").total)
            answers = {method: run.call(method, **fields) for method, fields in questions.items()}
        finally:
            run.server.stop()
        playing.result()

    for method, fields in questions.items():
        printed = run.ask("explain", *(f"--{flag}={value}" for flag, value in fields.items()))
        assert ParseDict(printed, type(answers[method])()) == answers[method]
    assert answers["ExplainLife"].verdict.blame == "logic"
    assert answers["ExplainDecision"].turn.reason.startswith("this is stroll ")
