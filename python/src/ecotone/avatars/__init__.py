"""Bodies that take orders, such as a tractor with a camera, or a sign.

`connect` gives a `Fleet`, which creates each `Avatar`. An avatar's `Camera` takes a `Picture`, or a `Feed` of them.
"""

from ._avatar import Arrival, Avatar, Move
from ._camera import Camera
from ._errors import RefusedError, RunEndedError
from ._feed import Feed
from ._fleet import AvatarType, Fleet, connect
from ._picture import Picture, Thing

__all__ = [
    "Arrival",
    "Avatar",
    "AvatarType",
    "Camera",
    "Feed",
    "Fleet",
    "Move",
    "Picture",
    "RefusedError",
    "RunEndedError",
    "Thing",
    "connect",
]
