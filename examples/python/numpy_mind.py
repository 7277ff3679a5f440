"""Drives every species of the world at ECOTONE_SERVER with one vectorised mind. The first rule that applies wins."""

import argparse

import numpy as np

import ecotone
from ecotone import ActionKind, DecisionTable, Flag, PerceptTable


@ecotone.vectorised
def animals(we: PerceptTable) -> DecisionTable:
    species = we.world.species[we.species]
    hunger = we.needs["hunger"]
    thirst = we.needs["thirst"]
    do = DecisionTable(we)

    if species.predators:
        alarmed = (we.threat.distance < 5) & (np.maximum(hunger, thirst) < 0.85)
        do.act(ActionKind.FLEE, alarmed, point=we.threat.position, because="a hunter is near")
    do.act(ActionKind.NONE, ERRANDS.take(we.doing, mode="clip"))
    if ActionKind.FLY in species.actions:
        tired = we.needs["fatigue"] > np.where(we.has(Flag.AIRBORNE), 0.6, 0.1)
        do.act(ActionKind.REST, tired, because="it is tired")

    # One that has just failed wanders off first, or all who lost a plant would go on in a heap to the next.
    able = ~we.failed()
    do.act(ActionKind.COURT, able, target=we.mate.id, because="a mate is near")
    do.act(ActionKind.DRINK, able & (thirst > 0.25), point=we.water, because="thirst is {0}", arguments=[thirst])
    do.act(ActionKind.DRINK, able & (thirst > 0.45), point=we.last_drink, because="thirst is {0}", arguments=[thirst])
    hungry = able & (hunger > 0.22)
    if species.prey:
        do.act(ActionKind.HUNT, hungry & (we.needs["strain"] == 0), target=we.prey.id, because="prey is near")
    if species.eats_plants:
        do.act(ActionKind.GRAZE, hungry, point=we.plant, because="hunger is {0}", arguments=[hunger])

    turn = (we.random() - 0.5) * np.where(able, np.float32(1), np.float32(2 * np.pi))
    cos, sin = np.cos(turn), np.sin(turn)
    east, north = we.heading[:, 0], we.heading[:, 2]
    onwards = np.array([east * cos - north * sin, np.zeros_like(east), east * sin + north * cos]).T
    if ActionKind.FLY in species.actions:
        do.act(ActionKind.FLY, hunger > 0.22, point=we.position + 30 * onwards, because="searching")
        do.act(ActionKind.REST, because="content")
    do.act(ActionKind.WALK, point=onwards, because="wandering")
    return do


# Looking a column up in a table is several times quicker than `np.isin`.
ERRANDS = np.isin(list(ActionKind), [ActionKind.GRAZE, ActionKind.DRINK, ActionKind.HUNT, ActionKind.COURT])

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every-ticks", type=int, metavar="N", help="decide at every Nth tick, and not on events")
    print(ecotone.play(animals, brief=True, every_ticks=parser.parse_args().every_ticks))
