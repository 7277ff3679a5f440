"""What the world has sent, sorted by the order that it answers."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field, replace

from .._proto import avatar_pb2
from ._picture import Picture, bytes_held_by, read_picture

# For the unread periodic pictures of one connection.
MOST_BYTES_HELD = 256 << 20


@dataclass(eq=False)
class Ticket:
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
    """It holds only what some order still waits for. Its owner does the locking."""

    def __init__(self) -> None:
        self.welcome: avatar_pb2.AvatarWelcome | None = None
        self.tick = 0
        self.has_turn = False
        self._last_id = 0
        self._tickets: dict[int, Ticket] = {}
        self._feeds: dict[tuple[str, int], Ticket] = {}
        self._parts: list[avatar_pb2.Picture] = []
        self._bytes_held = 0

    def expect(self, ticket: Ticket) -> None:
        self._last_id = ticket.order.id = self._last_id % 0xFFFF_FFFF + 1
        self._tickets[ticket.order.id] = ticket
        ticket.expects_pictures = ticket.keep > 0

    def accept(self, response: avatar_pb2.DriveResponse) -> None:
        match response.WhichOneof("message"):
            case "welcome":
                self.welcome, self.tick, self.has_turn = response.welcome, response.welcome.moment.tick, True
            case "receipts":
                self.tick = max(self.tick, response.receipts.moment.tick)
                for receipt in response.receipts.receipts:
                    self._accept_receipt(receipt)
                self.has_turn |= response.receipts.your_turn
            case "picture":
                self._parts.append(response.picture)
                if not response.picture.more:
                    parts, self._parts = self._parts, []
                    self._accept_picture(parts[0].order_id, read_picture(parts))

    def take_picture(self, ticket: Ticket) -> Picture:
        picture, dropped, ticket.dropped = self._pop(ticket), ticket.dropped, 0
        return replace(picture, skipped=picture.skipped + dropped) if dropped else picture

    def _accept_receipt(self, receipt: avatar_pb2.Receipt) -> None:
        if (ticket := self._tickets.get(receipt.order_id)) is None:
            return
        ticket.receipt = receipt
        if receipt.status == avatar_pb2.RECEIPT_STATUS_REFUSED:
            ticket.expects_pictures = False
        else:
            self._follow_feeds(ticket)
        self._forget_if_settled(ticket)

    def _follow_feeds(self, ticket: Ticket) -> None:
        """Ends the feeds that an accepted order has ended in the world, and notes the one that it has begun."""
        order, ended = ticket.order, []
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
        if _is_periodic(ticket):
            self._feeds[order.avatar, order.shoot.camera] = ticket

    def _accept_picture(self, order_id: int, picture: Picture) -> None:
        self.tick = max(self.tick, picture.tick)
        if (ticket := self._tickets.get(order_id)) is None:
            return
        ticket.pictures.append(picture)
        if _is_periodic(ticket):
            self._bytes_held += bytes_held_by(picture)
            while len(ticket.pictures) > (ticket.keep if self._bytes_held <= MOST_BYTES_HELD else 1):
                ticket.dropped += 1 + self._pop(ticket).skipped
        else:
            ticket.expects_pictures = False
            self._forget_if_settled(ticket)

    def _pop(self, ticket: Ticket) -> Picture:
        picture = ticket.pictures.popleft()
        if ticket.expects_pictures:
            self._bytes_held -= bytes_held_by(picture)
        return picture

    def _forget_if_settled(self, ticket: Ticket) -> None:
        if ticket.receipt is not None and not ticket.expects_pictures:
            del self._tickets[ticket.order.id]


def _is_periodic(ticket: Ticket) -> bool:
    return ticket.order.shoot.mode == avatar_pb2.SHOOT_MODE_PERIODIC
