"""A fox starved, and its life is now a test that needs no server: `pytest test_fox_life.py`.

Run as a program, this records the life anew.
"""

import tempfile
from pathlib import Path

import ecotone
from ecotone import ActionKind, Decision, Life, Percept, act

LIFE = Path(__file__).with_name("starved_fox.life")


def careless_fox(me: Percept) -> Decision:
    # The mistake: hunger is 0 when it is full.
    return prowl(me, is_hungry=me.needs["hunger"] < 0.3)


def mended_fox(me: Percept) -> Decision:
    return prowl(me, is_hungry=me.needs["hunger"] > 0.3)


def prowl(me: Percept, is_hungry: bool) -> Decision:
    if me.prey and is_hungry:
        return act.hunt(me.prey).because("prey is {0} tiles away", me.prey.distance)
    return act.walk(me.heading.turned(me.random.gauss(0, 60))).because("nothing to do but roam")


def test_the_careless_fox_does_it_all_again() -> None:
    life = Life.load(LIFE)
    assert life.death and life.death.blame == "logic"
    assert not any(retake.changed for retake in life.replay(careless_fox))


def test_the_mended_fox_takes_every_chance() -> None:
    chances = [retake for retake in Life.load(LIFE).replay(mended_fox) if retake.turn.percept.prey]
    assert {retake.decision.action and retake.decision.action.kind for retake in chances} == {ActionKind.HUNT}


if __name__ == "__main__":
    famished = {"species.fox.founders.hunger": [0.98, 0.98], "species.fox.hunting.detection": 10}
    with tempfile.TemporaryDirectory() as run:
        with ecotone.LocalWorld("meadow", settings=famished, seconds=40, out=run) as world:
            ecotone.play(careless_fox, ids=[1601], name="careless_fox", server=world)
            world.wait()
        life = Life.load(run, agent=1601)
    life.save(LIFE)
    print(life.story)
