"""A world as a child process."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from support import CALM, command, idle, python, small_world, wait_until

import ecotone


def is_running(pid):
    try:
        # An orphan that has ended stays a zombie wherever nothing reaps it, as in many containers.
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_settings_of_every_type_reach_the_world(tmp_path):
    settings = CALM | {"name": 'a "quoted" 🐇', "species.rabbit.looks": {"size": 0.5}}
    settings |= {"terrain.island": np.False_, "species.rabbit.founders.urge": np.zeros(2)}
    with small_world(settings, seed=5, seconds=1, wait_for=0, out=tmp_path / "run") as world:
        summary = world.wait()
    assert (summary["scenario"], summary["seed"], summary["ticks"]) == ('a "quoted" 🐇', 5, 10)
    assert summary["populations"]["rabbit"] == 8
    assert any((tmp_path / "run").iterdir())


def test_a_world_records_only_when_asked(tmp_path):
    for arguments in ([], ["--out", tmp_path / "asked"]):
        with small_world(CALM, ticks=1, wait_for=0, arguments=arguments) as world:
            world.wait()
    assert [folder.name for folder in tmp_path.iterdir()] == ["asked"]


@pytest.mark.parametrize(
    "flags",
    [
        "-q",
        "-v",
        "--quiet --json --tethered --no-record",
        "--verbose",
        "--listen 127.0.0.1:0 --pace=1000 --deadline 50",
    ],
)
def test_a_flag_may_repeat_one_of_its_own(flags):
    with small_world(CALM, ticks=2, wait_for=0, arguments=flags.split()) as world:
        assert world.wait()["ticks"] == 2


def test_a_flag_takes_the_place_of_an_argument():
    with small_world(CALM, seed=1, ticks=2, arguments=["--seed", "9", "--ticks=3", "--wait-for=0"]) as world:
        assert (world.wait()["seed"], world.wait()["ticks"]) == (9, 3)
    with pytest.raises(TypeError, match="list of words"):
        small_world(CALM, arguments="--seed 9")


@pytest.mark.parametrize(
    ("options", "backend"), [({}, "cpu"), ({"deadline_ms": 50}, "cpu"), ({"arguments": ["--backend=auto"]}, "auto")]
)
def test_it_computes_on_the_cpu_unless_told_otherwise(options, backend):
    # With no GPU, nothing but the command tells `auto` from `cpu`.
    with small_world(CALM, **options) as world:
        assert [word for word in world._program.process.args if "--backend" in word] == [f"--backend={backend}"]


def test_a_world_that_loses_its_mind_for_good_has_failed():
    with small_world(CALM, ticks=50, arguments=["--patience=0.1"]) as world:
        with pytest.raises(ZeroDivisionError):
            ecotone.play(lambda me: 1 / 0, server=world, raise_errors=True)
        with pytest.raises(ecotone.ProgramError, match="rabbit"):
            world.wait()


def test_a_mind_can_change_a_setting_of_its_world(tmp_path):
    def mind(me):
        if me.tick == 1:
            command("set", "--server", world.address, "species.bird.flock.perception=3")

    with small_world(ticks=4, out=tmp_path / "run") as world:
        ecotone.play(mind, ids=[1], every_ticks=1, server=world, raise_errors=True)
        world.wait()
    assert "species.bird.flock.perception" in (tmp_path / "run" / "changes.csv").read_text()


def test_a_world_can_be_stopped_early():
    with small_world(CALM) as world:
        with pytest.raises(TimeoutError):
            world.wait(0.01)
        assert world.stop()["ticks"] == 0


def test_a_bad_scenario_is_refused_in_the_servers_own_words():
    with pytest.raises(ecotone.ProgramError, match=r"(?s)no-such-place.*meadow"):
        ecotone.LocalWorld("no-such-place")
    with pytest.raises(ecotone.ProgramError, match="cuont"):
        small_world({"species.fox.cuont": 1})


def test_the_program_is_found_by_argument_then_variable_then_path(monkeypatch, tmp_path):
    binary = os.environ["ECOTONE_BIN"]
    monkeypatch.setenv("ECOTONE_BIN", str(tmp_path / "missing"))
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "ecotone").symlink_to(binary)
    with pytest.raises(ecotone.ProgramError, match=r"missing.*cargo install"):
        small_world(CALM)
    with small_world(CALM, ticks=1, binary=binary) as world:
        assert ecotone.play(idle, server=world).tick == 1
    monkeypatch.delenv("ECOTONE_BIN")
    with small_world(CALM, ticks=1) as world:
        assert ecotone.play(idle, server=world).tick == 1


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="reads /proc")
@pytest.mark.parametrize("forks", [False, True], ids=["alone", "with-a-forked-child"])
def test_no_orphan_outlives_a_python_that_is_killed(forks):
    program = f"""if True:
        import ecotone, os, sys
        world = ecotone.LocalWorld(settings={CALM!r})
        child = os.fork() if {forks} else -1
        if child:
            print(world._program.process.pid, child, flush=True)
        sys.stdin.read()
    """
    with python("-c", program) as process:
        server, child = map(int, process.stdout.readline().split())
        assert is_running(server)
        process.send_signal(signal.SIGKILL)
        wait_until(lambda: not is_running(server))
        assert is_running(child) == forks


def test_a_forked_child_that_ends_leaves_its_parents_world_alone():
    program = f"""if True:
        import ecotone, os, sys
        with ecotone.LocalWorld(settings={CALM!r}, ticks=3) as world:
            if os.fork() == 0:
                sys.exit()
            os.wait()
            print(ecotone.play(lambda me: None, server=world).tick)
    """
    with python("-c", program) as process:
        assert process.communicate() == ("3\n", "")
