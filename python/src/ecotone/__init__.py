"""Minds in Python for Ecotone, a distributed multi-agent simulator.

A mind is a function from a `Percept` to a `Decision`, or with `@vectorised` from a `PerceptTable` to a
`DecisionTable`. `play` connects one to a world, and `LocalWorld` starts a world to connect to. `Life` feeds
a mind what a recorded agent perceived, and `rerun` records a run of a sweep. `avatars` drives bodies with cameras.
"""

from . import act, avatars
from ._decision import Decision
from ._decision_table import DecisionTable
from ._enums import ActionKind, Audience, Flag, OutcomeStatus, Refusal
from ._errors import (
    BadTokenError,
    EcotoneError,
    NoFreeAgentError,
    NotAllowedError,
    ProgramError,
    UnreachableError,
    WrongVersionError,
    WrongWorldError,
)
from ._life import Death, Life, Retake
from ._local_world import LocalWorld
from ._mind import Mind, vectorised
from ._percept import Action, Mail, Outcome, Percept, Sighting, Speech, Undelivered
from ._percept_table import PerceptTable, Sightings
from ._play import Summary, describe, play
from ._rerun import rerun
from ._turn import Turn
from ._vector import Vector
from ._world import Species, World

__all__ = [
    "Action",
    "ActionKind",
    "Audience",
    "BadTokenError",
    "Death",
    "Decision",
    "DecisionTable",
    "EcotoneError",
    "Flag",
    "Life",
    "LocalWorld",
    "Mail",
    "Mind",
    "NoFreeAgentError",
    "NotAllowedError",
    "Outcome",
    "OutcomeStatus",
    "Percept",
    "PerceptTable",
    "ProgramError",
    "Refusal",
    "Retake",
    "Sighting",
    "Sightings",
    "Species",
    "Speech",
    "Summary",
    "Turn",
    "Undelivered",
    "UnreachableError",
    "Vector",
    "World",
    "WrongVersionError",
    "WrongWorldError",
    "act",
    "avatars",
    "describe",
    "play",
    "rerun",
    "vectorised",
]
