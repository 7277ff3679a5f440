"""The perceive-cognize-act loop, over as many streams as it takes."""

import logging
import time
from collections import Counter
from contextlib import closing

from ._answer import Answer, Reasons
from ._batch import Batch
from ._connection import CONNECT_SECONDS, Endpoint, Stream
from ._errors import EcotoneError, UnreachableError
from ._host import Host
from ._leaving import Leaving
from ._memory import Memories
from ._proto import agent_pb2
from ._tracing import Tracing
from ._world import World, read_world

log = logging.getLogger("ecotone")

RETRY_SECONDS = 0.25
QUIET_SECONDS = 10.0


class Client:
    def __init__(
        self,
        endpoint: Endpoint,
        hello: agent_pb2.Hello,
        host: Host,
        memories: Memories,
        leaving: Leaving,
        tracing: Tracing,
    ) -> None:
        self._endpoint, self._hello = endpoint, hello
        self._host, self._memories, self._leaving, self._tracing = host, memories, leaving, tracing
        self._world = World()
        self._quiet_until: dict[int, float] = {}
        self._epoch = 0
        self._living_ids = {agent for claim in hello.claims for agent in claim.ids}
        self.welcomes = 0
        self.tick = 0
        self.missed_deadlines = 0
        self.deaths: Counter[str] = Counter()

    def run(self, reconnect_seconds: float) -> str | None:
        """Plays until the run ends, and returns its hash; or until the client has left."""
        while not self._leaving.wanted():
            welcomes = self.welcomes
            try:
                with closing(Stream(self._endpoint, self._hello)) as stream, self._leaving.watching(stream):
                    return self._converse(stream)
            except _LinkLost as lost:
                if self._leaving.wanted():
                    break
                if not self.welcomes or reconnect_seconds <= 0:
                    raise lost.error from None
                if self.welcomes > welcomes:
                    log.warning("lost the world server at %s after tick %d", self._endpoint.address, self.tick)
                    give_up_at = time.monotonic() + reconnect_seconds
                self._await_server(give_up_at, lost.error)
        return None

    def _await_server(self, give_up_at: float, error: EcotoneError) -> None:
        while not self._leaving.wanted():
            time.sleep(RETRY_SECONDS)
            if (remaining := give_up_at - time.monotonic()) <= 0:
                raise error from None
            try:
                description = self._endpoint.describe(min(max(remaining, 1.0), CONNECT_SECONDS))
            except UnreachableError as again:
                error = again
                continue
            # A resumed server does not know this client, and would refuse a claim that names the dead.
            if description.epoch > self._epoch and self._living_ids:
                self._hello.claims[0].ids[:] = sorted(self._living_ids)
            return

    def _converse(self, stream: Stream) -> str | None:
        reasons = Reasons()
        while True:
            self._leaving.waiting_since = time.monotonic()
            try:
                event = stream.receive()
            except UnreachableError as error:
                raise _LinkLost(error) from None
            self._leaving.waiting_since = None
            match event:
                case Batch():
                    self._answer(event, reasons, stream)
                case agent_pb2.Welcome():
                    self._join(event)
                case agent_pb2.Recall():
                    for part in self._memories.recall(event.agents):
                        stream.send(memories=part)
                case agent_pb2.Notice():
                    self._heed(event)
                case agent_pb2.Farewell():
                    self.tick = event.moment.tick
                    return event.state_hash or None

    def _join(self, welcome: agent_pb2.Welcome) -> None:
        self._world, self.tick = read_world(welcome.world), welcome.moment.tick
        self._epoch = welcome.moment.epoch
        self._memories.join(welcome.moment)
        if self.welcomes:
            log.warning("rejoined %s at tick %d", self._world.name, self.tick)
        else:
            log.info("joined %s at tick %d", self._world.name, self.tick)
        self.welcomes += 1

    def _answer(self, batch: Batch, reasons: Reasons, stream: Stream) -> None:
        self.tick = batch.moment.tick
        self.deaths.update(death.cause for death in batch.deaths)
        self._living_ids.difference_update(death.agent for death in batch.deaths)
        self._memories.update(batch)
        if batch.answer_expected:
            answer = Answer(batch.moment, reasons)
            with self._tracing.cognize(batch):
                for table in batch.tables(self._world, self._memories.by_agent):
                    self._host.decide(table, answer)
            for part in answer.parts(thinking_ms=1000 * (time.perf_counter() - batch.arrived_at)):
                stream.send(decisions=part)

    def _heed(self, notice: agent_pb2.Notice) -> None:
        text = notice.text
        if notice.kind == agent_pb2.NOTICE_KIND_MISSED_DEADLINE:
            self.missed_deadlines += 1
            text = (
                f"missed the deadline of tick {notice.tick} ({self.missed_deadlines} in all), so agents act late: "
                "claim fewer, decide less often, or serve the world with a longer --deadline"
            )
        if (now := time.monotonic()) >= self._quiet_until.get(notice.kind, now):
            self._quiet_until[notice.kind] = now + QUIET_SECONDS
            log.warning("%s", text)


class _LinkLost(Exception):
    """Tells this stream's failure from an `UnreachableError` that a mind has raised."""

    def __init__(self, error: UnreachableError) -> None:
        self.error = error
