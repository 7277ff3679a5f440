"""Each example, as its user would run it."""

import csv
import json
import re
from collections import Counter

import numpy as np
import pytest
from PIL import Image
from support import EXAMPLES, ROOT, SMALL, full, load_example, run_python, small_world

import ecotone

ORCHARD = ROOT / "crates" / "world" / "scenarios" / "orchard"
SKY = {"terrain.width": 200, "terrain.depth": 200, "species.starling.count": 200, "species.hawk.count": 0}
SKY["species.starling.flock.fatigue_rate"] = 0


def test_the_fox_catches_rabbits():
    with small_world(SMALL | {"species.hawk.count": 0}, seconds=120) as world:
        assert "errors=0" in run_python(EXAMPLES / "fox.py", server=world)
        assert world.wait()["deaths"]["rabbit"]["eaten"] >= 3


def test_the_numpy_mind_keeps_every_species_alive_and_breeding():
    # Left alone, every rabbit would have died by 200 s.
    with small_world(SMALL | {"species.fox.count": 2}, seconds=300) as world:
        assert "errors=0" in run_python(EXAMPLES / "numpy_mind.py", "--every-ticks=10", server=world)
        summary = world.wait()
    assert summary["remote_decisions"] == summary["decisions"]
    assert min(summary["populations"].values()) > 0
    assert summary["populations"]["rabbit"] > 30
    assert summary["births"]["rabbit"] > 10
    assert summary["deaths"]["rabbit"]["eaten"] > 0


def test_the_benchmarks_mind_decides_for_everyone_at_the_pace_given():
    with small_world(ticks=4) as world:
        run_python(ROOT / "benchmarks" / "python" / "numpy_mind.py", "--every-ticks=2", server=world)
        assert world.wait()["remote_decisions"] == 2 * 80


def test_the_birds_fly_in_a_v_and_take_turns_to_lead():
    example, tables = load_example("v_formation"), {}

    @ecotone.vectorised
    def watched(birds):
        tables[birds.tick] = birds
        return example.skein(birds)

    with ecotone.LocalWorld("murmuration", settings=SKY, ticks=1200) as world:
        ecotone.play(watched, "starling", count=9, every_ticks=1, server=world, raise_errors=True)
    leaders = []
    # The last moment of each lead, once the birds have had time to gather.
    for birds in (tables[tick] for tick in range(599, 1200, 200)):
        course = birds.velocity.mean(axis=0)
        leader = (birds.position @ course).argmax()
        offsets = birds.position - birds.position[leader]
        # The wind sets the V's axis at an angle to its course over the ground.
        ahead = -offsets.mean(axis=0) / np.linalg.norm(offsets.mean(axis=0))
        assert ahead @ course > 3
        behind, left = -offsets @ ahead, offsets @ [-ahead[2], 0, ahead[0]]
        order = left.argsort()
        places = example.SPACING * np.arange(-4, 5)
        assert np.hypot(left[order] - places, behind[order] - abs(places)).max() < example.SPACING / 2
        assert abs(offsets[:, 1]).max() < 0.5
        leaders.append(birds.agent[leader])
    assert len(set(leaders)) == 4


def test_the_v_formation_runs_as_a_program():
    with ecotone.LocalWorld("murmuration", settings=SKY, ticks=10) as world:
        assert "decisions=90, errors=0" in run_python(EXAMPLES / "v_formation.py", server=world)


@pytest.mark.parametrize(
    "options",
    [
        pytest.param(["--episodes=2", "--tests=1", "--test-steps=200"], id="briefly"),
        pytest.param(["--tests=2"], id="fully", marks=full),
    ],
)
def test_trained_rabbits_beat_random_ones_and_then_run_as_a_remote_mind(options, tmp_path):
    script, policy = EXAMPLES / "train_rabbits.py", tmp_path / "policy.npy"
    results = [json.loads(line) for line in run_python(script, "train", policy, *options).splitlines()]
    assert results
    for result in results:
        assert result["trained"]["reward"] > result["random"]["reward"]
        assert result["trained"]["survivors"] > result["random"]["survivors"]

    np.save(tmp_path / "untrained.npy", 0 * np.load(policy))
    rabbits = []
    for weights in (policy, tmp_path / "untrained.npy"):
        with small_world(seconds=200) as world:
            assert "errors=0" in run_python(script, "play", weights, server=world)
            rabbits.append(world.wait()["populations"]["rabbit"])
    assert rabbits[0] > rabbits[1]


@pytest.mark.parametrize("trees", [2, pytest.param(12, marks=full)])
def test_the_survey_labels_each_fruit_as_the_map_does_and_crops_its_texture(trees, tmp_path):
    printed = run_python(EXAMPLES / "orchard_survey.py", tmp_path / "fruit", f"--trees={trees}")
    with (tmp_path / "fruit" / "labels.csv").open() as table:
        rows = list(csv.DictReader(table))
    counts = Counter(row["label"] for row in rows)
    assert printed.splitlines() == [f"{label}: {counts[label]}" for label in sorted(counts)]
    assert len(rows) == len(list(tmp_path.glob("fruit/*/*.png"))) >= 2 * 5 * trees

    symbols = "".join((ORCHARD / "map.txt").read_text().split())
    textures = {f"{path.parent.name}/{path.name}": markings(path) for path in ORCHARD.glob("pictures/*/*.jpg")}
    for row in rows:
        assert symbols[int(re.search(r"tree-(\d+)", row["file"])[1])] == row["label"][0].upper()
        # A healthy fruit has no markings to know it by.
        if row["label"] != "healthy":
            crop = markings(tmp_path / "fruit" / row["file"])
            assert max(textures, key=lambda name: np.corrcoef(crop, textures[name])[0, 1]) == row["texture"]


def markings(path):
    """The red of a fruit's middle, which every blemish darkens."""
    with Image.open(path) as image:
        return np.asarray(image.resize((20, 20)))[4:16, 4:16, 0].ravel()
