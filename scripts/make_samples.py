"""Makes the sample recordings of a release, and notes what that release does with each.

    python scripts/make_samples.py PROGRAM crates/lab/tests/samples/VERSION

PROGRAM is the released `ecotone`. Run this once for each release that changes a format. The samples never change
afterwards, and `cli/tests/commands/samples.rs` holds every later version to `expected.json`.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

BOIDS = """name = "boids"
terrain = { width = 24, depth = 24, scale = 20, island = false }
[species.starling]
count = 14
boid = { leaders = 2, goal = [12, 20, 12] }
flock.fatigue_rate = 0.05
[species.hawk]
count = 2
boid = {}
flock = { predator = true, catch_distance = 1.5, min_speed = 4, max_speed = 10, perception = 24 }
"""
FLIERS = """name = "fliers"
terrain = { width = 40, depth = 40, scale = 20 }
[species.bird]
count = 14
grazes = ["grass", "sand"]
flight = {}
founders = { urge = [1, 1], hunger = [0, 0.1], thirst = [0, 0.1] }
breeding.gestation = 3
[species.hawk]
count = 2
flight = {}
prey.bird = { adult = 0.9, young = 0.9 }
founders.hunger = [0.7, 0.8]
"""
WARREN = """name = "warren"
terrain = { width = 30, depth = 30, scale = 20 }
[species.rabbit]
count = 10
grazes = ["grass", "sand"]
founders = { urge = [1, 1], hunger = [0, 0.1], thirst = [0, 0.1] }
breeding.gestation = 3
[species.fox]
count = 2
mind = "bdi-fox"
prey.rabbit = { adult = 0.9, young = 0.9 }
founders.hunger = [0.7, 0.8]
"""
RECORD = "--seed 3 --sample-seconds 5 --checkpoint-seconds 6"
TICKS = 130
FORK = "--tick 75 --ticks 60 --set plants.growth=0.01"
FORK_OF_FORK = "--tick 110 --ticks 60 --set plants.growth=0.02"


class Release:
    def __init__(self, program: str) -> None:
        self.program = program

    def start(self, line: str) -> "subprocess.Popen[str]":
        return subprocess.Popen([self.program, "--json", "--quiet", *line.split()], stdout=subprocess.PIPE, text=True)

    def run(self, line: str) -> Any:
        return self.finish(self.start(line))

    def finish(self, process: "subprocess.Popen[str]") -> Any:
        output, _ = process.communicate()
        if process.returncode != 0:
            sys.exit(f"{process.args!r} failed")
        return json.loads(output.splitlines()[-1])

    def serve(self, line: str) -> tuple["subprocess.Popen[str]", str]:
        server = self.start(f"serve {line} {RECORD} --listen 127.0.0.1:0")
        assert server.stdout is not None
        return server, json.loads(server.stdout.readline())["listening"]


def record_with_clients(release: Release, scenario: str, out: str, clients: list[str]) -> None:
    flags = f"--ticks {TICKS} --pace max --deadline none --wait-for {len(clients)}"
    server, address = release.serve(f"{scenario} --out {out} {flags}")
    processes = [release.start(f"agents --server {address} {flags}") for flags in clients]
    for process in [server, *processes]:
        release.finish(process)


def record_and_kill(release: Release, scenario: str, out: str) -> None:
    """The kill comes between two checkpoints. A torn tail is added, as a power cut leaves one."""
    server, address = release.serve(f"{scenario} --out {out} --pace 3")
    while release.run(f"status --server {address}")["tick"] < 95:
        time.sleep(0.02)
    server.kill()
    server.wait()
    log = max(Path(out).glob("log/*.log"))
    os.truncate(log, log.stat().st_size - 7)


def expectations(release: Release, run: str, agent: int) -> dict[str, Any]:
    fork = FORK_OF_FORK if run == "fork" else FORK
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(run, f"{folder}/copy")
        life = release.run(f"explain {run} --agent {agent}")
        decision_tick = life["last_tick"] - 1
        return {
            "replayed": release.run(f"replay {run}")["state_hash"],
            "resumed_for_60_ticks": release.run(f"resume {folder}/copy --ticks 60")["state_hash"],
            "fork_flags": fork,
            "forked": release.run(f"fork {run} {fork} --out {folder}/fork")["state_hash"],
            "deaths": release.run(f"explain {run}"),
            "agent": agent,
            "life": life,
            "decision_tick": decision_tick,
            "decision": release.run(f"explain {run} --agent {agent} --tick {decision_tick}"),
        }


def main(program: str, folder: str) -> None:
    release = Release(str(Path(program).resolve()))
    Path(folder).mkdir(parents=True)
    os.chdir(folder)
    with tempfile.TemporaryDirectory() as scenarios:
        for name, text in {"boids": BOIDS, "fliers": FLIERS, "warren": WARREN}.items():
            Path(scenarios, f"{name}.toml").write_text(text)
        record_with_clients(release, f"{scenarios}/boids.toml", "boids", ["--species starling --count 4"])
        release.run(f"run {scenarios}/fliers.toml --out fliers --ticks {TICKS} {RECORD}")
        release.run(f"run {scenarios}/warren.toml --out agentspeak --ticks {TICKS} {RECORD}")
        record_with_clients(release, f"{scenarios}/warren.toml", "clients", ["--species fox", "--species rabbit"])
        record_and_kill(release, f"{scenarios}/warren.toml", "killed")
    release.run(f"fork agentspeak {FORK} --set species.rabbit.body.speed=1 --out fork")
    release.run("explain agentspeak --agent 11 --save fox.life")

    agents = {"boids": 1, "fliers": 15, "agentspeak": 11, "clients": 11, "killed": 11, "fork": 12}
    expected = {run: expectations(release, run, agent) for run, agent in agents.items()}
    for lock in Path().glob("*/log/lock"):
        lock.unlink()
    Path("expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
