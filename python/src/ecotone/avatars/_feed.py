"""The periodic pictures of one camera."""

from __future__ import annotations

from contextlib import suppress

from .._errors import EcotoneError
from .._proto import avatar_pb2
from ._drive import DriveStream
from ._errors import RunEndedError
from ._inbox import PendingOrder
from ._picture import Picture


class Feed:
    """An iterator over a camera's periodic pictures, oldest first. It lets the world step when it has none.

    It ends, after those that it holds, with `stop`, its `with` block, its camera's next feed, its avatar or the run.
    """

    def __init__(self, drive: DriveStream, pending: PendingOrder) -> None:
        self._drive = drive
        self._pending = pending

    def __iter__(self) -> Feed:
        return self

    def __next__(self) -> Picture:
        pending = self._pending
        with suppress(RunEndedError):
            self._drive.run_until(lambda: bool(pending.pictures) or not pending.expects_pictures)
        pictures = self._drive.take_pictures(pending, 1)
        if not pictures:
            raise StopIteration
        return pictures[0]

    def ready(self) -> list[Picture]:
        """Takes the pictures that have come, and waits for none."""
        return self._drive.take_pictures(self._pending, self._pending.keep)

    def stop(self) -> None:
        """Has no more taken. Those that have come can still be read."""
        if self._pending.expects_pictures:
            order = self._pending.order
            shoot = avatar_pb2.Shoot(camera=order.shoot.camera, mode=avatar_pb2.SHOOT_MODE_STOP)
            # With the connection gone, they have stopped anyway.
            with suppress(EcotoneError):
                self._drive.execute(avatar_pb2.Order(avatar=order.avatar, shoot=shoot))

    def __enter__(self) -> Feed:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
