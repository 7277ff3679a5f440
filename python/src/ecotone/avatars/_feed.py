"""The periodic pictures of one camera."""

from __future__ import annotations

from contextlib import suppress

from .._errors import EcotoneError
from .._proto import avatar_pb2
from ._drive import Drive
from ._errors import RunEndedError
from ._inbox import Ticket
from ._picture import Picture


class Feed:
    """An iterator over a camera's periodic pictures, oldest first. It lets the world step when it has none.

    It ends, after those that it holds, with `stop`, its `with` block, its camera's next feed, its avatar or the run.
    """

    def __init__(self, drive: Drive, ticket: Ticket) -> None:
        self._drive, self._ticket = drive, ticket

    def __iter__(self) -> Feed:
        return self

    def __next__(self) -> Picture:
        ticket = self._ticket
        with suppress(RunEndedError):
            self._drive.run_until(lambda: bool(ticket.pictures) or not ticket.expects_pictures)
        for picture in self._drive.take_pictures(ticket, 1):
            return picture
        raise StopIteration

    def ready(self) -> list[Picture]:
        """Takes the pictures that have come, and waits for none."""
        return self._drive.take_pictures(self._ticket, self._ticket.keep)

    def stop(self) -> None:
        """Has no more taken. Those that have come can still be read."""
        if self._ticket.expects_pictures:
            order = self._ticket.order
            shoot = avatar_pb2.Shoot(camera=order.shoot.camera, mode=avatar_pb2.SHOOT_MODE_STOP)
            # With the connection gone, they have stopped anyway.
            with suppress(EcotoneError):
                self._drive.carry_out(avatar_pb2.Order(avatar=order.avatar, shoot=shoot))

    def __enter__(self) -> Feed:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
