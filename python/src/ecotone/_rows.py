"""Turns records into one `Percept` each, and back."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from math import isnan, nan
from struct import pack
from typing import Any

import numpy as np

from ._enums import ActionKind, Flag, OutcomeStatus
from ._percept import Action, Outcome, Percept, Sighting
from ._records import ANIMAL_STRUCT, BODY_STRUCT, CATCHABLE, MATE, OUTCOME_STRUCT, THREAT, VECTOR_STRUCT, Records
from ._vector import Vector
from ._world import Species, World

NOWHERE = Vector(nan, nan, nan)

# Calling an enum is several times slower than looking it up.
_flag, _kind, _status = cache(Flag), cache(ActionKind), cache(OutcomeStatus)


def unpack_percepts(
    records: Records, world: World, species: Species, tick: int, memories: Sequence[dict[str, Any]]
) -> Iterator[Percept]:
    animals = _sightings(records.animals, list(world.species))
    plants = map(Vector._make, VECTOR_STRUCT.iter_unpack(records.plants))
    outcomes = (
        Outcome(_kind(kind), _status(status), action_id)
        for action_id, kind, status in OUTCOME_STRUCT.iter_unpack(records.outcomes)
    )
    needs = iter(np.frombuffer(records.needs, "<f4").tolist())
    traits = iter(np.frombuffer(records.traits, "<f4").tolist())
    for body, memory in zip(BODY_STRUCT.iter_unpack(records.bodies), memories, strict=True):
        agent, target = body[:2]
        age_seconds, action_id, flags, kind, animal_count, plant_count, outcome_count = body[23:]
        yield Percept(
            agent=agent,
            species=species.name,
            tick=tick,
            world=world,
            position=Vector(*body[2:5]),
            velocity=Vector(*body[5:8]),
            heading=Vector(*body[8:11]),
            action=Action(_kind(kind), _point(body[11:14]) or Vector(), target, action_id) if kind else None,
            last_drink=_point(body[14:17]),
            water=_point(body[17:20]),
            burrow=_point(body[20:23]),
            age_seconds=age_seconds,
            flags=_flag(flags),
            needs=dict(zip(species.needs, needs, strict=False)),
            traits=dict(zip(species.traits, traits, strict=False)),
            animals=tuple(islice(animals, animal_count)),
            plants=tuple(islice(plants, plant_count)),
            outcomes=tuple(islice(outcomes, outcome_count)),
            mail=records.mail.get(agent, ()),
            undelivered=records.undelivered.get(agent, ()),
            memory=memory,
        )


def _point(numbers: tuple[float, ...]) -> Vector | None:
    return None if isnan(numbers[0]) else Vector(*numbers)


def _sightings(animals: bytes, names: list[str]) -> Iterator[Sighting]:
    for agent, x, y, z, dx, dy, dz, distance, flags, species, roles in ANIMAL_STRUCT.iter_unpack(animals):
        catchable, threat, mate = roles & CATCHABLE != 0, roles & THREAT != 0, roles & MATE != 0
        position, velocity = Vector(x, y, z), Vector(dx, dy, dz)
        yield Sighting(agent, names[species], position, velocity, distance, _flag(flags), catchable, threat, mate)


def pack_percepts(percepts: Sequence[Percept], world: World, species: Species) -> Records:
    numbers = {name: number for number, name in enumerate(world.species)}
    needs = [percept.needs[name] for percept in percepts for name in species.needs]
    traits = [percept.traits[name] for percept in percepts for name in species.traits]
    return Records(
        bodies=b"".join(map(_pack_body, percepts)),
        needs=pack(f"<{len(needs)}f", *needs),
        traits=pack(f"<{len(traits)}f", *traits),
        animals=b"".join(_pack_sighting(seen, numbers[seen.species]) for p in percepts for seen in p.animals),
        plants=b"".join(VECTOR_STRUCT.pack(*plant) for p in percepts for plant in p.plants),
        outcomes=b"".join(OUTCOME_STRUCT.pack(o.action_id, o.kind, o.status) for p in percepts for o in p.outcomes),
        mail={percept.agent: percept.mail for percept in percepts if percept.mail},
        undelivered={percept.agent: percept.undelivered for percept in percepts if percept.undelivered},
    )


def _pack_body(me: Percept) -> bytes:
    action = me.action or Action(ActionKind.NONE, NOWHERE)
    points = [me.position, me.velocity, me.heading, action.point, me.last_drink, me.water, me.burrow]
    numbers = [number for point in points for number in point or NOWHERE]
    counts = len(me.animals), len(me.plants), len(me.outcomes)
    return BODY_STRUCT.pack(
        me.agent, action.target, *numbers, me.age_seconds, action.id, me.flags, action.kind, *counts
    )


def _pack_sighting(seen: Sighting, species: int) -> bytes:
    roles = seen.catchable * CATCHABLE | seen.threat * THREAT | seen.mate * MATE
    return ANIMAL_STRUCT.pack(seen.id, *seen.position, *seen.velocity, seen.distance, seen.flags, species, roles)
