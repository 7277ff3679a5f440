"""A fingerprint changes with what a mind does, and with nothing else."""

import pickle
import sys
from types import ModuleType

import pytest
from support import run_python

from ecotone._fingerprint import fingerprint

HELPERS = """
REACH = 1.5
UNUSED = "spare"

def far(distance):
    return distance > REACH
"""

MINDS = """
import dataclasses, enum, functools, logging, re, threading
import numpy as np
import ecotone, helpers
from ecotone.pettingzoo import as_mind

PREY = {"rabbit", "bird", "vole", "mouse", "hare"}
RULES = {"flee": 1, "hunt": 2}
position = object()  # Only an attribute has this name.

class Mood(enum.Flag):
    CALM = 1
    ANGRY = 2

@functools.cache
def scaled(number):
    return number * 3

def countdown(number):
    return number and countdown(number - 4)

class Base:
    courage = 0.25

    @staticmethod
    def turn():
        return 30

    @property
    def patience(self):
        return 60

@dataclasses.dataclass
class Learner(Base):
    weights: np.ndarray
    mood: Mood = Mood.CALM
    pattern: re.Pattern = re.compile("fox!")

    def __post_init__(self):
        self.itself, self.log, self.random = self, logging.getLogger("mind"), np.random.default_rng(11)

    def __call__(self, me):
        return ecotone.act.rest().wake_after(12)

    def think(self, me):
        return None

def make(threshold):
    lock = threading.Lock()

    def decide(me, hunger=0.5, *, thirst=0.75, extra):
        with lock:
            near = [scaled(seen.distance) for seen in me.animals if seen.species in PREY]
        return helpers.far(min(near)) > threshold and countdown(me.position.x) and RULES and ecotone.act.walk

    return decide

learner = Learner(np.arange(5000.0))
mind = functools.partial(make(7), extra=[learner.think, as_mind(lambda features, masks: 0, ticks_per_step=10)])
"""


def load(monkeypatch, old="", new=""):
    assert not old or (HELPERS + MINDS).count(old) == 1
    for name, source in {"helpers": HELPERS, "minds": MINDS}.items():
        module = ModuleType(name)
        monkeypatch.setitem(sys.modules, name, module)
        exec(source.replace(old, new) if old else source, vars(module))
    return module


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("> threshold", ">= threshold", id="code"),
        pytest.param("act.walk", "act.fly", id="an attribute's name"),
        pytest.param("seen.distance", "seen.distance + 1", id="nested code"),
        pytest.param("hunger=0.5", "hunger=0.6", id="a default"),
        pytest.param("thirst=0.75", "thirst=0.8", id="a keyword's default"),
        pytest.param("make(7)", "make(7.0)", id="a closure"),
        pytest.param("extra=[", "hunger=1, extra=[", id="a partial's arguments"),
        pytest.param('"vole"', '"shrew"', id="a global"),
        pytest.param('"flee": 1, "hunt": 2', '"hunt": 2, "flee": 1', id="a dict's order"),
        pytest.param("number - 4", "number - 2", id="a recursive helper"),
        pytest.param("number * 3", "number * 2", id="a cached helper"),
        pytest.param("REACH = 1.5", "REACH = 2.5", id="another module"),
        pytest.param("np.arange(5000.0)", "np.arange(5000.0) * (np.arange(5000) != 2500)", id="one weight"),
        pytest.param("default_rng(11)", "default_rng(12)", id="a generator's state"),
        pytest.param("= Mood.CALM", "= Mood.ANGRY", id="an enum"),
        pytest.param('"fox!"', '"hawk!"', id="a pattern"),
        pytest.param("wake_after(12)", "wake_after(13)", id="a method"),
        pytest.param("courage = 0.25", "courage = 0.5", id="a base class"),
        pytest.param("return 30", "return 31", id="a static method"),
        pytest.param("return 60", "return 61", id="a property"),
        pytest.param("masks: 0", "masks: 1", id="a policy"),
        pytest.param("ticks_per_step=10", "ticks_per_step=5", id="a pace"),
        pytest.param("return decide", "return ecotone.vectorised(decide)", id="vectorised"),
    ],
)
def test_a_change_shows(monkeypatch, old, new):
    assert fingerprint(load(monkeypatch).mind) != fingerprint(load(monkeypatch, old, new).mind)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param("PREY = {", "\n\n# What it eats.\nPREY = {", id="comments and lines"),
        pytest.param('"spare"', '"idle"', id="what it does not use"),
        pytest.param("position = object()", "position = 3", id="a global named like an attribute"),
    ],
)
def test_what_changes_nothing_does_not_show(monkeypatch, old, new):
    assert fingerprint(load(monkeypatch).mind) == fingerprint(load(monkeypatch, old, new).mind)


def test_pythons_own_caches_do_not_show(monkeypatch):
    minds = load(monkeypatch)
    before = fingerprint(minds.mind)

    pickle.dumps((minds.learner, minds.Mood.CALM | minds.Mood.ANGRY, minds.scaled(5)))
    for _ in range(100):
        minds.countdown(40)

    assert fingerprint(minds.mind) == before


def test_other_processes_and_folders_give_the_same(monkeypatch, tmp_path):
    program = "import minds, ecotone._fingerprint as f; print(f.fingerprint(minds.mind))"
    (tmp_path / "helpers.py").write_text(HELPERS)
    (tmp_path / "minds.py").write_text(MINDS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONHASHSEED", "1")

    assert run_python("-c", program).strip() == fingerprint(load(monkeypatch).mind)
