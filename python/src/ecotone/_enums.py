"""The protocol's enumerations. Their numbers are those of the wire, so they compare with NumPy columns."""

from enum import IntEnum, IntFlag


class _Growing(IntEnum):
    """Reads a value that a later server has added as the member numbered 0."""

    @classmethod
    def _missing_(cls, value: object) -> "_Growing":
        return cls(0)


class ActionKind(_Growing):
    """A lasting action. `ecotone.act` describes each."""

    NONE = 0
    REST = 1
    WALK = 2
    GO_TO = 3
    GRAZE = 4
    DRINK = 5
    HUNT = 6
    FLEE = 7
    HIDE = 8
    COURT = 9
    FLY = 10
    FLOCK = 11
    STEER = 12


class OutcomeStatus(_Growing):
    """How an action ended."""

    UNKNOWN = 0
    DONE = 1
    REPLACED = 2
    ILLEGAL = 3
    INVALID = 4
    TOO_LATE = 5
    UNREACHABLE = 6
    BLOCKED = 7
    GONE = 8
    NO_WATER = 9
    MISSED = 10
    EXHAUSTED = 11
    FULL = 12
    REFUSED = 13
    NOT_READY = 14
    DIED = 15
    BUSY = 16


class Audience(_Growing):
    """Who hears a message: one agent however far away, or the kin or all animals within earshot."""

    ONE = 0
    KIN = 1
    EARSHOT = 2


class Refusal(_Growing):
    """Why nobody got a message."""

    UNKNOWN = 0
    GONE = 1
    UNHEARD = 2
    FULL = 3
    TOO_LARGE = 4
    TOO_MANY = 5


class Flag(IntFlag):
    """What shows of an animal's state. READY is willing and able to mate, and HIDDEN is inside a burrow."""

    FEMALE = 1
    JUVENILE = 2
    PREGNANT = 4
    READY = 8
    HIDDEN = 16
    AIRBORNE = 32


NO_FLAGS = Flag(0)
