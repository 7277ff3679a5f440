"""The protocol's enumerations, which hatch_build.py generates from the .proto files.

Their numbers are those of the wire, so they compare with NumPy columns.
"""

from ._proto.enums import ActionKind, Audience, Flag, OutcomeStatus, Refusal

__all__ = ["NO_FLAGS", "ActionKind", "Audience", "Flag", "OutcomeStatus", "Refusal"]

NO_FLAGS = Flag(0)

# A class's module is part of the fingerprint of a mind that uses it, which sweeps store. So it must not change.
for _enum in (ActionKind, Audience, Flag, OutcomeStatus, Refusal):
    _enum.__module__ = __name__
