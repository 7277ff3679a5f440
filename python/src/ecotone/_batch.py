"""One tick's news for one client, joined from its parts."""

import time
from collections.abc import Sequence
from typing import Any

from ._enums import Audience, Refusal
from ._percept import Mail, Undelivered
from ._percept_table import PerceptTable
from ._proto import agent_pb2
from ._records import BODY, Records
from ._world import World


class Batch:
    def __init__(self, parts: Sequence[agent_pb2.Percepts]) -> None:
        self.arrived_at = time.perf_counter()
        self.moment = parts[-1].moment
        self.traceparent = parts[-1].traceparent
        self.answer_expected = parts[-1].answer_expected
        self.released = [agent for part in parts for agent in part.released]
        self.deaths = [death for part in parts for death in part.deaths]
        self.granted = [agent for part in parts for agent in part.granted]
        self.births = [birth for part in parts for birth in part.births]
        self.memories = [memory for part in parts for memory in part.memories]
        self._tables = [table for part in parts for table in part.tables]

    def percept_count(self) -> int:
        return sum(len(table.bodies) for table in self._tables) // BODY.itemsize

    def tables(self, world: World, memories: dict[int, dict[str, Any]]) -> list[PerceptTable]:
        """One table for each species, however the server has cut them."""
        names = list(world.species)
        pieces: dict[str, list[agent_pb2.PerceptTable]] = {}
        for table in self._tables:
            pieces.setdefault(names[table.species], []).append(table)
        return [
            PerceptTable(_join(tables, names), world, species, self.moment.tick, memories)
            for species, tables in pieces.items()
        ]


def _join(tables: list[agent_pb2.PerceptTable], names: list[str]) -> Records:
    inboxes = [inbox for table in tables for inbox in table.inboxes]
    return Records(
        bodies=b"".join(table.bodies for table in tables),
        needs=b"".join(table.needs for table in tables),
        traits=b"".join(table.traits for table in tables),
        animals=b"".join(table.animals for table in tables),
        plants=b"".join(table.plants for table in tables),
        outcomes=b"".join(table.outcomes for table in tables),
        mail={inbox.agent: tuple(read_mail(mail, names) for mail in inbox.mail) for inbox in inboxes if inbox.mail},
        undelivered={
            inbox.agent: tuple(map(read_undelivered, inbox.undelivered)) for inbox in inboxes if inbox.undelivered
        },
    )


def read_mail(mail: agent_pb2.Mail, names: list[str]) -> Mail:
    said = mail.speech
    return Mail(
        mail.sender, names[mail.species], said.content, said.performative, said.conversation, Audience(said.audience)
    )


def read_undelivered(word: agent_pb2.Undelivered) -> Undelivered:
    return Undelivered(Audience(word.audience) or word.to, Refusal(word.refusal), word.conversation)
