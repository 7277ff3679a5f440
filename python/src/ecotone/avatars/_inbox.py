"""What the world has sent, sorted by the order that it answers."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field, replace

from .._proto import avatar_pb2
from ._picture import Picture, bytes_held_by, read_picture

# For the unread periodic pictures of one connection.
MAX_BYTES_HELD = 256 << 20


@dataclass(eq=False)
class PendingOrder:
    """One order, and what has come of it."""

    order: avatar_pb2.Order
    keep: int = 0
    """How many unread pictures it may hold."""
    receipt: avatar_pb2.Receipt | None = None
    pictures: deque[Picture] = field(default_factory=deque)
    dropped: int = 0
    """Since the last picture that was read."""
    expects_pictures: bool = False


class Inbox:
    """Holds only what some order still waits for. It is not thread-safe: `DriveStream` does the locking."""

    def __init__(self) -> None:
        self.welcome: avatar_pb2.AvatarWelcome | None = None
        self.tick = 0
        self.has_turn = False
        self._last_id = 0
        self._pending_by_id: dict[int, PendingOrder] = {}
        self._feeds: dict[tuple[str, int], PendingOrder] = {}
        self._parts: list[avatar_pb2.Picture] = []
        self._bytes_held = 0

    def expect(self, pending: PendingOrder) -> None:
        self._last_id = pending.order.id = self._last_id % 0xFFFF_FFFF + 1
        self._pending_by_id[pending.order.id] = pending
        pending.expects_pictures = pending.keep > 0

    def accept(self, response: avatar_pb2.DriveResponse) -> None:
        match response.WhichOneof("message"):
            case "welcome":
                self.welcome = response.welcome
                self.tick = response.welcome.moment.tick
                self.has_turn = True
            case "receipts":
                self.tick = max(self.tick, response.receipts.moment.tick)
                for receipt in response.receipts.receipts:
                    self._accept_receipt(receipt)
                self.has_turn |= response.receipts.your_turn
            case "picture":
                self._parts.append(response.picture)
                if not response.picture.more:
                    parts = self._parts
                    self._parts = []
                    self._accept_picture(parts[0].order_id, read_picture(parts))

    def take_picture(self, pending: PendingOrder) -> Picture:
        picture = self._pop(pending)
        dropped = pending.dropped
        pending.dropped = 0
        return replace(picture, skipped=picture.skipped + dropped) if dropped else picture

    def _accept_receipt(self, receipt: avatar_pb2.Receipt) -> None:
        if (pending := self._pending_by_id.get(receipt.order_id)) is None:
            return
        pending.receipt = receipt
        if receipt.status == avatar_pb2.RECEIPT_STATUS_REFUSED:
            pending.expects_pictures = False
        else:
            self._follow_feeds(pending)
        self._forget_if_settled(pending)

    def _follow_feeds(self, pending: PendingOrder) -> None:
        """Ends the feeds that an accepted order has ended in the world, and notes the one that it has begun."""
        order = pending.order
        ended = []
        if order.HasField("remove"):
            ended = [key for key in self._feeds if key[0] == order.avatar]
        elif order.shoot.mode != avatar_pb2.SHOOT_MODE_UNSPECIFIED:
            ended = [(order.avatar, order.shoot.camera)]
        for key in ended:
            if feed := self._feeds.pop(key, None):
                # What is left in it no longer grows, and is freed with its reader.
                self._bytes_held -= sum(map(bytes_held_by, feed.pictures))
                feed.expects_pictures = False
                self._forget_if_settled(feed)
        if _is_periodic(pending):
            self._feeds[order.avatar, order.shoot.camera] = pending

    def _accept_picture(self, order_id: int, picture: Picture) -> None:
        self.tick = max(self.tick, picture.tick)
        if (pending := self._pending_by_id.get(order_id)) is None:
            return
        pending.pictures.append(picture)
        if _is_periodic(pending):
            self._bytes_held += bytes_held_by(picture)
            while len(pending.pictures) > (pending.keep if self._bytes_held <= MAX_BYTES_HELD else 1):
                pending.dropped += 1 + self._pop(pending).skipped
        else:
            pending.expects_pictures = False
            self._forget_if_settled(pending)

    def _pop(self, pending: PendingOrder) -> Picture:
        picture = pending.pictures.popleft()
        if pending.expects_pictures:
            self._bytes_held -= bytes_held_by(picture)
        return picture

    def _forget_if_settled(self, pending: PendingOrder) -> None:
        if pending.receipt is not None and not pending.expects_pictures:
            del self._pending_by_id[pending.order.id]


def _is_periodic(pending: PendingOrder) -> bool:
    return pending.order.shoot.mode == avatar_pb2.SHOOT_MODE_PERIODIC
