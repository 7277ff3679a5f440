"""gRPC: where a server is, one stream to it, and what its refusals mean."""

from __future__ import annotations

import os
import queue
import re
import socket
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import grpc

from ._batch import Batch
from ._errors import (
    BadTokenError,
    EcotoneError,
    MisdirectedError,
    NoFreeAgentError,
    NotAllowedError,
    UnreachableError,
    WrongVersionError,
)
from ._local_world import LocalWorld
from ._proto import agent_pb2
from ._waiting import take

PROTOCOL_VERSION = 1
DEFAULT_ADDRESS = "127.0.0.1:7420"
SAME_RELEASE = "install the same release of Ecotone at both ends"
SERVICE = "/ecotone.v1.AgentService"
CONNECT_SECONDS = 10.0
# A cut link is noticed within the sum of these.
PING_EVERY_MS = 2_000
PING_TIMEOUT_MS = 8_000

Event = agent_pb2.Welcome | Batch | agent_pb2.Notice | agent_pb2.Recall | agent_pb2.Farewell


@dataclass(frozen=True)
class Endpoint:
    address: str
    tls: bool = False
    authority_pem: bytes | None = field(default=None, repr=False)
    token: str = field(default="", repr=False)
    is_local: bool = False
    """Whether it is a `LocalWorld`'s, which has started already."""

    @classmethod
    def find(cls, server: str | LocalWorld | None, token: str | None, ca: str | os.PathLike[str] | None) -> Endpoint:
        """Fills in from the environment what is None, except for a local world, which those variables are not about."""
        environment = {} if isinstance(server, LocalWorld) else os.environ
        address = server.address if isinstance(server, LocalWorld) else server
        address = address or environment.get("ECOTONE_SERVER") or DEFAULT_ADDRESS
        token = (environment.get("ECOTONE_TOKEN", "") if token is None else token).strip()
        ca = environment.get("ECOTONE_CA") if ca is None else ca
        if not (token.isascii() and token.isprintable()):
            raise BadTokenError("a token is made of printable ASCII characters, and this one is not")
        host_and_port = address.removeprefix("https://").removeprefix("http://").rstrip("/")
        # gRPC would take the port 65537 for 1.
        if (port := re.search(r":(\d*)$", host_and_port)) and not 0 < int(port[1] or 0) < 65536:
            raise MisdirectedError(f"{address} is no server's address: its port must be from 1 to 65535")
        return cls(
            address=host_and_port,
            tls=bool(ca) or address.startswith("https://"),
            authority_pem=_read_authority(Path(ca)) if ca else None,
            token=token,
            is_local=isinstance(server, LocalWorld),
        )

    def describe(self, timeout_seconds: float | None = None) -> agent_pb2.DescribeResponse:
        with self.open_channel() as channel:
            call = channel.unary_unary(
                f"{SERVICE}/Describe",
                agent_pb2.DescribeRequest.SerializeToString,
                agent_pb2.DescribeResponse.FromString,
            )
            try:
                description: agent_pb2.DescribeResponse = call(
                    agent_pb2.DescribeRequest(), timeout=timeout_seconds or CONNECT_SECONDS, metadata=self.metadata()
                )
            except grpc.RpcError as error:
                raise self.translate_error(error) from None
        if description.protocol_version != PROTOCOL_VERSION:
            raise WrongVersionError(
                f"the world server at {self.address} speaks protocol version {description.protocol_version}, "
                f"and this client {PROTOCOL_VERSION}; {SAME_RELEASE}"
            )
        return description

    def open_channel(self) -> grpc.Channel:
        options = {
            "grpc.keepalive_time_ms": PING_EVERY_MS,
            "grpc.keepalive_timeout_ms": PING_TIMEOUT_MS,
            "grpc.http2.ping_timeout_ms": PING_TIMEOUT_MS,
            "grpc.http2.max_pings_without_data": 0,
            "grpc.max_receive_message_length": 64 << 20,
            # A shared connection would bring along the back-off of an earlier failure.
            "grpc.use_local_subchannel_pool": 1,
            "grpc.enable_retries": 0,
            "grpc.enable_http_proxy": int(not self.address.startswith(("127.", "localhost:", "[::1]"))),
        }
        if self.tls:
            credentials = grpc.ssl_channel_credentials(self.authority_pem)
            return grpc.secure_channel(self.address, credentials, list(options.items()))
        return grpc.insecure_channel(self.address, list(options.items()))

    def metadata(self) -> tuple[tuple[str, str], ...]:
        return (("authorization", f"Bearer {self.token}"),) if self.token else ()

    def translate_error(self, error: grpc.RpcError) -> EcotoneError:
        details = error.details() or error.code().name
        match error.code():
            case grpc.StatusCode.UNAUTHENTICATED:
                hint = "" if self.token else "; in Python, pass token=..."
                return BadTokenError(_with_heading("the world server refused the token", details) + hint)
            case grpc.StatusCode.PERMISSION_DENIED:
                return NotAllowedError(_with_heading("not allowed", details))
            case grpc.StatusCode.FAILED_PRECONDITION:
                return WrongVersionError(f"{details}; {SAME_RELEASE}")
            case grpc.StatusCode.ALREADY_EXISTS:
                return NoFreeAgentError(_with_heading("no free agent", details))
            case grpc.StatusCode.ABORTED:
                return EcotoneError(_with_heading("the world server ended the stream", details))
            case code if code in _LINK_FAILURES:
                return self.unreachable(re.sub(r".*last error: (\w+: ipv[46]:\S+ )?", "", details))
        return EcotoneError(_with_heading("the world server refused", details))

    def unreachable(self, cause: str) -> UnreachableError:
        if re.search(r"(?i)\b(ssl|tls)|certificate|peer name", cause) and self.tls:
            return MisdirectedError(
                f"cannot talk to {self.address} ({cause}): check that it uses TLS, with a certificate for this name "
                "from the authority in ca=... or ECOTONE_CA"
            )
        if re.search(r"(?i)errors resolving|resolution failed", cause):
            return MisdirectedError(f"cannot find {self.address} ({cause}): check the address, which is HOST:PORT")
        if "socket closed" in cause.lower() and not self.tls:
            cause += "; if it uses TLS, pass ca=... or set ECOTONE_CA"
        return UnreachableError(
            f"no world server answers at {self.address} ({cause}): "
            f"start one with `ecotone serve --listen {self.address}`"
        )


# The server refuses with none of these. A broken link, or something else on the port, may give any of them.
_LINK_FAILURES = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
    grpc.StatusCode.UNIMPLEMENTED,
}


def client_name(what: str) -> str:
    """The default name of a client. Its parts are cut, to keep it within the server's limit."""
    return f"{what[:24]}@{socket.gethostname()[:28]}:{os.getpid()}"


def _with_heading(heading: str, details: str) -> str:
    return details if details.startswith(heading) else f"{heading}: {details}"


def _read_authority(path: Path) -> bytes:
    try:
        pem = path.read_bytes()
    except OSError as error:
        raise EcotoneError(f"cannot read the certificate authority {path}: {error.strerror}") from None
    if b"-----BEGIN CERTIFICATE-----" not in pem:
        raise EcotoneError(f"{path} holds no PEM certificate")
    return pem


class Stream:
    """One call of Play. Any thread may send or close."""

    def __init__(self, endpoint: Endpoint, hello: agent_pb2.Hello) -> None:
        self._endpoint = endpoint
        self._outbox: queue.SimpleQueue[agent_pb2.PlayRequest | None] = queue.SimpleQueue()
        self._inbox: queue.SimpleQueue[Event | Exception] = queue.SimpleQueue()
        self._channel = endpoint.open_channel()
        hello.protocol_version = PROTOCOL_VERSION
        hello.tables = True
        self.send(hello=hello)
        play = self._channel.stream_stream(
            f"{SERVICE}/Play", agent_pb2.PlayRequest.SerializeToString, agent_pb2.PlayResponse.FromString
        )
        responses = play(iter(self._outbox.get, None), metadata=endpoint.metadata())
        # Reading goes on while minds think, so that a batch's wait behind earlier ones is not blamed on the link.
        threading.Thread(target=self._read, args=[responses], name="ecotone-read", daemon=True).start()

    def send(self, **message: Any) -> None:
        self._outbox.put(agent_pb2.PlayRequest(**message))

    def receive(self) -> Event:
        event = take(self._inbox)
        if isinstance(event, Exception):
            # For any later call too.
            self._inbox.put(event)
            raise event
        return event

    def close(self) -> None:
        self._outbox.put(None)
        self._channel.close()

    def _read(self, responses: Iterator[agent_pb2.PlayResponse]) -> None:
        parts: list[agent_pb2.Percepts] = []
        try:
            for response in responses:
                kind = response.WhichOneof("message")
                if kind == "percepts":
                    parts.append(response.percepts)
                    if not response.percepts.more:
                        self._inbox.put(Batch(parts))
                        parts = []
                elif kind is not None:
                    self._inbox.put(getattr(response, kind))
            self._inbox.put(self._endpoint.unreachable("the stream ended with no farewell"))
        except Exception as error:
            self._inbox.put(self._endpoint.translate_error(error) if isinstance(error, grpc.RpcError) else error)
