"""Connecting a mind to a world."""

import os
import secrets
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass

from ._client import Client
from ._connection import Endpoint, client_name
from ._host import Host
from ._leaving import Leaving, StopEvent
from ._local_world import LocalWorld
from ._memory import Memories
from ._mind import Mind, name_of, pace_of
from ._proto import agent_pb2
from ._tracing import Tracing
from ._world import World, read_world


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What one call of `play` did."""

    tick: int
    """The tick at which it ended."""
    decisions: int
    errors: int
    """Calls of a mind that raised."""
    missed_deadlines: int
    reconnections: int
    deaths: Mapping[str, int]
    """Of its agents, by cause."""
    state_hash: str | None
    """Of the world at the end of the run. None if the client left before that."""


def play(
    mind: Mind | Mapping[str, Mind],
    species: str | Iterable[str] = (),
    *,
    share: float | None = None,
    count: int | None = None,
    ids: Iterable[int] | None = None,
    every_ticks: int | None = None,
    brief: bool = False,
    server: str | LocalWorld | None = None,
    token: str | None = None,
    ca: str | os.PathLike[str] | None = None,
    name: str | None = None,
    detached: bool = False,
    reconnect_seconds: float = 10.0,
    raise_errors: bool = False,
    stop: StopEvent | None = None,
) -> Summary:
    """Drives agents until the run ends, or until Ctrl-C, SIGTERM or `stop` makes it leave.

    Args:
        mind: One mind, or one for each species by name.
        species: What to claim. By default the species that `mind` names, or else all that the token allows.
        share: The fraction of each species. By default an even split with other clients.
        count: In place of a share, so many of each species. One that dies is replaced.
        ids: In place of species, particular animals.
        every_ticks: Decide at every Nth tick. By default agents decide when something happens to them.
        brief: Perceive only the nearest threat, prey, mate and plant, which costs the world much less.
        server: "host:port", "https://host:port" or a local world. By default ECOTONE_SERVER, or 127.0.0.1:7420.
        token: The secret of a token. By default ECOTONE_TOKEN.
        ca: A PEM file of the authority to trust, which implies TLS. By default ECOTONE_CA.
        name: Names this client in the server's log and status.
        detached: Asks the world never to wait for this client.
        reconnect_seconds: How long to try to get a lost server back. 0 never tries.
        raise_errors: Lets an exception in a mind end the call. By default it is logged, and costs one decision.
        stop: A `threading.Event`, or anything else with `is_set()`.

    Raises:
        UnreachableError, BadTokenError, NotAllowedError, WrongVersionError, NoFreeAgentError: As they are named.
        EcotoneError: For any other refusal, such as of an unknown species.
    """
    minds = list(mind.values()) if isinstance(mind, Mapping) else [mind]
    if not minds or not all(map(callable, minds)):
        raise TypeError(f"a mind is a callable, or a mapping from species to callables, and not {mind!r:.80}")
    names = [species] if isinstance(species, str) else list(dict.fromkeys(species))
    agents = None if ids is None else [int(agent) for agent in ids]
    check_claim(names, share, count, agents, every_ticks)
    if isinstance(mind, Mapping) and agents is None:
        names = names or list(mind)
        if mindless := [each for each in names if each not in mind]:
            raise ValueError(f"no mind is given for {', '.join(mindless)}")

    endpoint = Endpoint.find(server, token, ca)
    # This call has a time limit, which a stream cannot have.
    allowed_species = endpoint.describe().allowed_species
    every_ticks = max(map(pace_of, minds)) if every_ticks is None else every_ticks
    if agents is not None:
        claims = [agent_pb2.Claim(ids=agents, every_ticks=every_ticks, brief=brief)]
    else:
        claims = [
            agent_pb2.Claim(species=each, share=share, count=count, every_ticks=every_ticks, brief=brief)
            for each in names or allowed_species
        ]

    mind_name = "+".join(sorted(set(map(name_of, minds))))
    hello = agent_pb2.Hello(
        name=name or client_name(mind_name),
        claims=claims,
        detached=detached,
        keeps_memory=True,
        key=secrets.token_hex(16),
    )
    host, leaving, tracing = Host(mind, raise_errors), Leaving(stop), Tracing(hello.name)
    client = Client(endpoint, hello, host, Memories(mind_name), leaving, tracing)
    with closing(tracing), leaving.on_signals():
        state_hash = client.run(reconnect_seconds)
    return Summary(
        tick=client.tick,
        decisions=host.decisions,
        errors=host.faults.total(),
        missed_deadlines=client.missed_deadlines,
        reconnections=max(client.welcomes - 1, 0),
        deaths=dict(sorted(client.deaths.items())),
        state_hash=state_hash,
    )


def describe(
    server: str | LocalWorld | None = None, *, token: str | None = None, ca: str | os.PathLike[str] | None = None
) -> World:
    """Asks a server what its world holds, without claiming anything. Arguments and errors are those of `play`."""
    return read_world(Endpoint.find(server, token, ca).describe().world)


def check_claim(
    species: list[str], share: float | None, count: int | None, ids: list[int] | None, every_ticks: int | None
) -> None:
    """On the wire 0 and nothing mean "an even share", which is not what a caller who passes them has in mind."""
    if sum(term is not None for term in (share, count, ids)) > 1 or (species and ids is not None):
        raise ValueError("claim species, with either a share or a count, or else ids")
    if share is not None and not 0 < share <= 1:
        raise ValueError(f"share must be above 0 and up to 1, not {share}")
    if count is not None and count < 1:
        raise ValueError(f"count must be at least 1, not {count}")
    if ids is not None and min(ids, default=0) < 1:
        raise ValueError("ids must name at least one animal, and they start at 1")
    if every_ticks is not None and every_ticks < 0:
        raise ValueError(f"every_ticks cannot be {every_ticks}")
