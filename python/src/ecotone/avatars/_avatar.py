"""An avatar, and its moves."""

from __future__ import annotations

from typing import Any, Literal

from .._proto import avatar_pb2
from .._vector import Vector, read_vector
from ._camera import Camera
from ._drive import DriveStream
from ._errors import RefusedError
from ._inbox import PendingOrder
from ._vectors import Triple, write_vector

Arrival = Literal["arrived", "nearest", "stuck", "replaced"]
"""How a move ended: at its target; as near as a route leads; given up; or cut short by a later order."""

ARRIVALS: dict[int, Arrival] = {
    avatar_pb2.RECEIPT_STATUS_DONE: "arrived",
    avatar_pb2.RECEIPT_STATUS_NEAREST: "nearest",
    avatar_pb2.RECEIPT_STATUS_STUCK: "stuck",
    avatar_pb2.RECEIPT_STATUS_REPLACED: "replaced",
}


class Avatar:
    """A body in the world, from `Fleet.create`. Its properties ask the world each time, so they are never stale."""

    name: str
    type: str
    label: str
    """What people see it called."""
    avoids_avatars: bool
    """FIVE's collision flag."""
    existed: bool
    """Whether it was in the world already, and was taken over as it stood."""
    cameras: tuple[Camera, ...]

    def __init__(self, drive: DriveStream, created: avatar_pb2.Receipt) -> None:
        self._drive = drive
        self.name = created.avatar
        self.type = created.state.type
        self.label = created.state.label
        self.avoids_avatars = created.state.avoids_avatars
        self.existed = created.status == avatar_pb2.RECEIPT_STATUS_EXISTED
        self.cameras = tuple(Camera(drive, self.name, index) for index in range(len(created.state.cameras)))

    @property
    def camera(self) -> Camera:
        """The first of `cameras`."""
        if not self.cameras:
            raise RefusedError(f"{self.name}: a {self.type} has no camera")
        return self.cameras[0]

    @property
    def position(self) -> Vector:
        """Of its foot."""
        return read_vector(self._fetch_state().position)

    @property
    def heading(self) -> float:
        """In degrees: 0 is north (+z), and 90 east (+x)."""
        return self._fetch_state().heading

    @property
    def speed(self) -> float:
        """In units a second."""
        return self._fetch_state().speed

    @property
    def colour(self) -> tuple[float, float, float, float] | None:
        """What it was last painted, if it ever was."""
        state = self._fetch_state()
        return (state.colour.r, state.colour.g, state.colour.b, state.colour.a) if state.HasField("colour") else None

    @property
    def text(self) -> str:
        """What it shows."""
        return self._fetch_state().text

    def move_to(self, target: Triple) -> Arrival:
        """Goes to (x, y, z) round obstacles, and returns when it has stopped. y is ignored."""
        return self.start_move(target).wait()

    def start_move(self, target: Triple) -> Move:
        """The same, but returns at once. It replaces a move that is under way."""
        order = avatar_pb2.Order(avatar=self.name, move_to=write_vector(target, "a target"))
        return Move(self, self._drive, self._drive.execute(order))

    def stop(self) -> None:
        """Stands still."""
        self._order(stop=avatar_pb2.Nothing())

    def paint(self, red: float, green: float, blue: float, opacity: float = 1.0) -> None:
        """Colours it. Each part is from 0 to 1."""
        self._order(colour=avatar_pb2.Colour(r=red, g=green, b=blue, a=opacity))

    def show(self, text: str) -> None:
        """Puts up to 256 bytes of text on its screen, if its type has one."""
        self._order(show=text)

    def remove(self) -> None:
        """Takes it out of the world. Otherwise it outlives the connection."""
        self._order(remove=avatar_pb2.Nothing())

    def __repr__(self) -> str:
        return f"<{self.type} {self.name!r}>"

    def _fetch_state(self) -> avatar_pb2.AvatarState:
        return self._drive.fetch_state(self.name)

    def _order(self, **kind: Any) -> None:
        self._drive.execute(avatar_pb2.Order(avatar=self.name, **kind))


class Move:
    """A move that has been begun. In lockstep it gets on only while the program waits for something."""

    avatar: Avatar

    def __init__(self, avatar: Avatar, drive: DriveStream, pending: PendingOrder) -> None:
        self.avatar = avatar
        self._drive = drive
        self._pending = pending

    @property
    def arrival(self) -> Arrival | None:
        """How it ended, or None while it is under way."""
        receipt = self._pending.receipt
        # A later server may know more ways of not getting there.
        return None if receipt is None else ARRIVALS.get(receipt.status, "stuck")

    def wait(self) -> Arrival:
        """Lets the world step until it has ended."""
        self._drive.run_until(lambda: self.arrival is not None)
        assert self.arrival
        return self.arrival

    def __repr__(self) -> str:
        return f"<Move of {self.avatar.name!r}: {self.arrival or 'under way'}>"
