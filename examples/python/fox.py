"""Drives the foxes of a running world. Start one with `ecotone demo`, and then run this."""

import ecotone
from ecotone import ActionKind, Decision, Percept, act


def fox(me: Percept) -> Decision:
    if me.doing in (ActionKind.HUNT, ActionKind.DRINK, ActionKind.COURT):
        return act.carry_on()
    if me.prey and me.needs["hunger"] > 0.2 and me.needs["strain"] == 0:
        return act.hunt(me.prey).because("prey is {0} tiles away", me.prey.distance)
    if me.needs["thirst"] > 0.4 and (water := me.water or me.last_drink):
        return act.drink(water)
    if me.mate:
        return act.court(me.mate)
    return act.walk(me.heading.turned(me.random.gauss(0, 120 if me.failed() else 20)))


if __name__ == "__main__":
    print(ecotone.play(fox, "fox"))
