"""`ecotone.ray.sweep` on two real Ray nodes."""

import csv
import importlib
import json
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from support import ROOT, SMALL, in_thread, python, run_python, wait_until

import ecotone
import ecotone.ray
from ecotone import EcotoneError, ProgramError, act

pytest_plugins = ["ray_cluster"]


def write_plan(folder, vary, *, ticks=100, seeds=2, more=""):
    fixed = {key: value for key, value in SMALL.items() if key not in vary}
    lines = ['scenario = "meadow"', f"ticks = {ticks}", f"seeds = {seeds}", more]
    for table, entries in {"set": fixed, "vary": vary}.items():
        lines += [f"[{table}]", *(f'"{key}" = {json.dumps(value)}' for key, value in entries.items())]
    (folder / "plan.toml").write_text("\n".join(lines))
    return folder / "plan.toml"


def command(*words):
    done = subprocess.run([os.environ["ECOTONE_BIN"], *words, "--json"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


def rows_by_mind(folder):
    rows = {}
    with (folder / "runs.csv").open() as table:
        for row in csv.DictReader(table):
            rows.setdefault(row["species.fox.mind"].removeprefix("python:"), []).append(row)
    return rows


def freeze_a_run_on(node):
    """So that it cannot end before its node does. Returns its process's id, if there was one."""
    (raylet,) = node.all_processes["raylet"]
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            is_there = f"RAY_RAYLET_PID={raylet.process.pid}\0".encode() in (process / "environ").read_bytes()
            if is_there and b"\0sweep-job\0" in (process / "cmdline").read_bytes():
                os.kill(int(process.name), signal.SIGSTOP)
                return int(process.name)
    return None


def test_a_node_stopped_mid_run_changes_no_byte_of_the_tables(cluster, tmp_path):
    plan = write_plan(tmp_path, {"species.fox.count": [2, 6, 12], "species.fox.mind": ["reactive", "bdi-fox"]}, seeds=8)
    (worker,) = cluster.worker_nodes

    sweeping = in_thread(ecotone.ray.sweep, plan, tmp_path / "ray", quiet=True)
    frozen = wait_until(lambda: freeze_a_run_on(worker) or sweeping.done())
    assert not sweeping.done(), sweeping.result()
    cluster.remove_node(worker, allow_graceful=False)
    with suppress(ProcessLookupError):
        os.kill(frozen, signal.SIGKILL)
    summary = sweeping.result()

    assert summary.retries > 0
    assert (summary.runs, summary.ok, summary.ran) == (48, 48, 48)
    command("sweep", plan, "--out", tmp_path / "alone")
    for table in ("runs.csv", "series.csv"):
        assert (tmp_path / "ray" / table).read_bytes() == (tmp_path / "alone" / table).read_bytes()


def test_ray_does_what_a_shard_has_left_with_files_that_only_the_plan_has(tmp_path):
    (tmp_path / "idle.asl").write_text("!idle. +!idle <- rest(1); !idle.")
    plan, out = write_plan(tmp_path, {"species.fox.mind": ["idle.asl", "reactive"]}), tmp_path / "out"
    shard = command("sweep", plan, "--out", out, "--shard=1/2")

    summary = ecotone.ray.sweep(plan, out, format="parquet", quiet=True)

    assert 0 < summary.ran == shard["missing"] < summary.ok == 4
    assert out / "series.parquet" in summary.tables
    command("sweep", plan, "--out", tmp_path / "alone")
    assert (out / "runs.csv").read_bytes() == (tmp_path / "alone/runs.csv").read_bytes()


def hunter(reach):
    calls = []

    def decide(me):
        # Only a fresh copy for each run repeats this.
        calls.append(me.agent)
        if me.prey and me.prey.distance < reach:
            return act.hunt(me.prey)
        return act.walk(me.heading.turned(me.random.gauss(0, 20) + len(calls)))

    return decide


def clumsy(me):
    if me.tick >= 20:
        raise KeyError("no such burrow")


def test_python_minds_are_swept_and_rerun_and_their_faults_are_no_extinctions(tmp_path):
    plan = write_plan(tmp_path, {"species.fox.mind": ["reactive", "python:bold", "python:clumsy"]})
    out = tmp_path / "out"

    summary = ecotone.ray.sweep(plan, out, minds={"bold": hunter(9), "clumsy": clumsy}, quiet=True)

    rows = rows_by_mind(out)
    assert (summary.ok, summary.failed, summary.missing, summary.retries) == (4, 2, 0, 0)
    assert len({row["state_hash"] for row in rows["reactive"] + rows["bold"]}) == 4
    for row in rows["clumsy"]:
        assert row["status"] == "failed"
        assert row["fox_count"] == row["fox_extinct_at"] == row["fox_censored"] == ""
        assert all(part in row["error"] for part in ("the mind of fox", "KeyError: 'no such burrow'", "in clumsy"))

    row = rows["bold"][1]
    with pytest.raises(EcotoneError, match="needs the mind python:bold"):
        ecotone.rerun(out, row["run_id"])
    with pytest.raises(KeyError, match="no such burrow"):
        ecotone.rerun(out, row["run_id"], minds={"bold": clumsy})
    with pytest.raises(ProgramError, match="another history"):
        ecotone.rerun(out, row["run_id"], minds={"bold": lambda _: act.rest()}, out=tmp_path / "other")
    recording = ecotone.rerun(out, row["run_id"], minds={"bold": hunter(9)})
    assert command("replay", recording)["state_hash"] == row["state_hash"]

    before = (out / "runs.csv").read_bytes()
    with pytest.raises(ProgramError, match="the Python mind `bold` differs"):
        ecotone.ray.sweep(plan, out, minds={"bold": hunter(8), "clumsy": clumsy}, quiet=True)
    assert (out / "runs.csv").read_bytes() == before

    mended = ecotone.ray.sweep(plan, out, minds={"bold": hunter(9), "clumsy": hunter(9)}, quiet=True)
    assert (mended.ran, mended.ok) == (2, 6)
    # The same mind under another name, on whichever node.
    assert [row["state_hash"] for row in rows_by_mind(out)["clumsy"]] == [row["state_hash"] for row in rows["bold"]]


def test_a_python_minds_run_stops_when_its_species_dies_out(tmp_path):
    vary = {"species.fox.mind": ["python:idle"], "species.fox.body.thirst_seconds": [2]}
    plan = write_plan(tmp_path, vary, seeds=1, more='stop_at_extinction = "fox"')

    ecotone.ray.sweep(plan, tmp_path / "out", minds={"idle": lambda _: None}, quiet=True)

    (thirsty,) = rows_by_mind(tmp_path / "out")["idle"]
    assert (thirsty["error"], thirsty["fox_censored"], thirsty["fox_extinct_at"]) == ("", "false", thirsty["seconds"])
    assert 0 < int(thirsty["ticks"]) < 100
    recording = ecotone.rerun(tmp_path / "out", thirsty["run_id"], minds={"idle": lambda _: None})
    assert command("replay", recording)["state_hash"] == thirsty["state_hash"]


def test_the_example_in_the_manual_runs(cluster, tmp_path, monkeypatch):
    section = (ROOT / "docs/deploy.md").read_text().partition("### On Ray")[2]
    write_plan(tmp_path, {"species.fox.mind": ["reactive", "python:bold"]}, seeds=1)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RAY_ADDRESS", cluster.address)

    assert "ok=2" in run_python("-c", section.partition("```python")[2].partition("```")[0])


def test_a_run_that_keeps_killing_its_process_is_failed_and_the_rest_go_on(tmp_path):
    plan = write_plan(tmp_path, {"species.fox.mind": ["python:fatal", "reactive"]}, seeds=1)

    summary = ecotone.ray.sweep(plan, tmp_path / "out", minds={"fatal": lambda _: os._exit(1)}, retries=1, quiet=True)

    assert (summary.ok, summary.failed, summary.retries) == (1, 1, 1)
    (row,) = rows_by_mind(tmp_path / "out")["fatal"]
    assert (row["status"], row["fox_extinct_at"]) == ("failed", "")
    assert "lost at every try of 2" in row["error"]


def test_ctrl_c_writes_the_tables_and_another_call_does_the_rest(cluster, tmp_path):
    plan, out = write_plan(tmp_path, {"species.fox.mind": ["reactive"]}, seeds=150, ticks=1), tmp_path / "out"
    script = f"import ray, ecotone.ray; ray.init({cluster.address!r}); ecotone.ray.sweep({str(plan)!r}, {str(out)!r})"

    with python("-c", script) as process:
        wait_until(lambda: any(out.glob("runs/**/*.json")))
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.communicate()[1]

    statuses = [row["status"] for row in rows_by_mind(out)["reactive"]]
    assert set(statuses) == {"ok", "missing"}
    summary = ecotone.ray.sweep(plan, out, quiet=True)
    assert (summary.ran, summary.ok) == (statuses.count("missing"), 150)


def test_a_module_that_the_nodes_lack_ends_the_sweep_and_fails_no_run(tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("def shy(me): ...")
    monkeypatch.syspath_prepend(tmp_path)
    plan = write_plan(tmp_path, {"species.fox.mind": ["python:shy"]})

    with pytest.raises(EcotoneError, match=r"cannot do runs: .*only_here.*install that on every node"):
        ecotone.ray.sweep(plan, tmp_path / "out", minds={"shy": importlib.import_module("only_here").shy}, quiet=True)

    assert {row["status"] for row in rows_by_mind(tmp_path / "out")["shy"]} == {"missing"}


@pytest.mark.parametrize(
    ("vary", "complaint"),
    [({"species.fox.cuont": [1]}, "cuont"), ({"species.fox.mind": ["python:bold"]}, "python:bold")],
)
def test_a_bad_plan_is_refused_before_anything_is_written(tmp_path, vary, complaint):
    with pytest.raises(ProgramError, match=complaint):
        ecotone.ray.sweep(write_plan(tmp_path, vary), tmp_path / "out", quiet=True)
    assert not (tmp_path / "out").exists()


def test_a_control_with_no_founders_needs_no_python_mind_and_runs_its_course(tmp_path):
    plan = write_plan(tmp_path, {"species.fox.mind": ["python:idle"], "species.fox.count": [0]}, seeds=1)

    ecotone.ray.sweep(plan, tmp_path / "out", minds={"idle": lambda _: None}, quiet=True)

    (row,) = rows_by_mind(tmp_path / "out")["idle"]
    assert (row["error"], row["ticks"], row["fox_extinct_at"]) == ("", "100", "")
