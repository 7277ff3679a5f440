"""One call of Drive: giving orders, waiting for what comes of them, and taking turns with the world."""

from __future__ import annotations

import queue
import threading
import time
from collections.abc import Callable, Iterator

import grpc

from .._connection import SAME_RELEASE, Endpoint
from .._errors import EcotoneError, WrongVersionError
from .._proto import avatar_pb2
from .._waiting import SLICE_SECONDS
from ._errors import RefusedError, RunEndedError
from ._inbox import Inbox, Ticket
from ._picture import Picture

METHOD = "/ecotone.v1.AvatarService/Drive"
# A message beyond gRPC's limit would cost the stream, and no order that the world accepts comes near this.
MOST_ORDER_BYTES = 64 << 10
# A world with a deadline may go on during our turn, so that a receipt crosses the end of it. Then only this gives the
# turn back. In simulated seconds.
LONGEST_SLEEP = 1.0
POLL_SECONDS = 0.01
CLOSE_SECONDS = 5.0


class Drive:
    """Every order is followed by a wait for an answer, so the outbox stays short."""

    def __init__(self, endpoint: Endpoint, hello: avatar_pb2.AvatarHello, server: object) -> None:
        # A local world ends when nothing holds it, so this does until it is closed.
        self._server = server
        self._endpoint, self._lockstep = endpoint, hello.lockstep
        self._inbox = Inbox()
        self._changed = threading.Condition()
        self._failure: Exception | None = None
        self._outbox: queue.SimpleQueue[avatar_pb2.DriveRequest | None] = queue.SimpleQueue()
        self._outbox.put(avatar_pb2.DriveRequest(hello=hello))
        self._channel = endpoint.open_channel()
        drive = self._channel.stream_stream(
            METHOD, avatar_pb2.DriveRequest.SerializeToString, avatar_pb2.DriveResponse.FromString
        )
        responses = drive(iter(self._outbox.get, None), metadata=endpoint.metadata())
        # Reading goes on while the caller is busy, since the server drops a client that has stopped reading.
        self._reader = threading.Thread(target=self._read, args=[responses], name="ecotone-read", daemon=True)
        self._reader.start()
        try:
            self._await(lambda: self._inbox.welcome is not None)
        except BaseException:
            self.close()
            raise
        assert self._inbox.welcome
        self.welcome = self._inbox.welcome

    @property
    def tick(self) -> int:
        return self._inbox.tick

    def carry_out(self, order: avatar_pb2.Order, keep: int = 0) -> Ticket:
        """For an order that is answered at once, or that at once begins something."""
        tickets = [Ticket(order, keep)]
        # Only a refusal of a move comes at once. An answer to the next order shows that there has been none.
        if order.HasField("move_to"):
            tickets.append(Ticket(_look(order.avatar)))
        self._ask(tickets)
        receipt = tickets[0].receipt
        if receipt and receipt.status == avatar_pb2.RECEIPT_STATUS_REFUSED:
            raise RefusedError(f"{order.avatar}: {receipt.problem}" if order.avatar else receipt.problem)
        return tickets[0]

    def look_at(self, avatar: str) -> avatar_pb2.AvatarState:
        receipt = self.carry_out(_look(avatar)).receipt
        assert receipt
        return receipt.state

    def await_picture(self, ticket: Ticket) -> Picture:
        self._await(lambda: bool(ticket.pictures))
        return self.take_pictures(ticket, 1)[0]

    def take_pictures(self, ticket: Ticket, most: int) -> list[Picture]:
        with self._changed:
            return [self._inbox.take_picture(ticket) for _ in range(min(most, len(ticket.pictures)))]

    def run_until(self, is_met: Callable[[], bool], last_tick: int | None = None) -> None:
        """Lets the world step until something has happened. In lockstep, it returns with the whole tick's news."""
        if not self._lockstep:
            self._await(is_met)
            return
        with self._changed:
            while True:
                while not (self._inbox.has_turn or self._failure):
                    self._changed.wait(SLICE_SECONDS)
                if is_met():
                    return
                self._check()
                seconds = LONGEST_SLEEP
                if last_tick is not None:
                    seconds = min(seconds, (last_tick - self.tick) * self.welcome.world.tick_seconds)
                self._inbox.has_turn = False
                self._send(avatar_pb2.Orders(end_turn=True, wake_after_seconds=seconds))

    def run_for(self, ticks: int) -> None:
        last_tick = self._ask_the_tick() + ticks
        if self._lockstep:
            self.run_until(lambda: self.tick >= last_tick, last_tick)
            return
        while self.tick < last_tick:
            time.sleep(POLL_SECONDS)
            self._ask_the_tick()

    def close(self) -> None:
        with self._changed:
            self._failure = EcotoneError("this fleet has been closed")
            self._changed.notify_all()
        self._outbox.put(None)
        # Once the server has ended the stream, the avatars are free for the next one.
        self._reader.join(CLOSE_SECONDS if self._inbox.welcome else 0)
        self._channel.close()
        self._server = None

    def _ask_the_tick(self) -> int:
        """Every receipt has it, even a refusal."""
        self._ask([Ticket(_look(""))])
        return self.tick

    def _ask(self, tickets: list[Ticket]) -> None:
        if (size := tickets[0].order.ByteSize()) > MOST_ORDER_BYTES:
            raise RefusedError(f"an order of {size} bytes is too long: a name or a text can have 256")
        with self._changed:
            self._check()
            for ticket in tickets:
                self._inbox.expect(ticket)
            self._send(avatar_pb2.Orders(orders=[ticket.order for ticket in tickets]))
        self._await(lambda: tickets[-1].receipt is not None)

    def _send(self, orders: avatar_pb2.Orders) -> None:
        self._outbox.put(avatar_pb2.DriveRequest(orders=orders))

    def _await(self, is_met: Callable[[], bool]) -> None:
        with self._changed:
            while not is_met():
                self._check()
                self._changed.wait(SLICE_SECONDS)

    def _check(self) -> None:
        if self._failure:
            raise self._failure.with_traceback(None)

    def _read(self, responses: Iterator[avatar_pb2.DriveResponse]) -> None:
        failure: Exception
        try:
            for response in responses:
                with self._changed:
                    self._inbox.accept(response)
                    self._changed.notify_all()
            failure = RunEndedError(f"the run of the world at {self._endpoint.address} has ended")
        except grpc.RpcError as error:
            failure = self._endpoint.explain(error)
            if error.code() == grpc.StatusCode.UNIMPLEMENTED:
                failure = WrongVersionError(f"the server at {self._endpoint.address} has no avatars; {SAME_RELEASE}")
        except Exception as error:
            failure = error
        with self._changed:
            self._failure = self._failure or failure
            self._changed.notify_all()


def _look(avatar: str) -> avatar_pb2.Order:
    return avatar_pb2.Order(avatar=avatar, look=avatar_pb2.Nothing())
