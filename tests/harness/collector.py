"""A real OTLP trace receiver on loopback, over HTTP or gRPC."""

import ssl
import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import grpc
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

PROTOCOLS = ["http/protobuf", "grpc"]


@dataclass(frozen=True)
class Span:
    name: str
    trace_id: bytes
    id: bytes
    parent_id: bytes
    attributes: dict[str, Any]
    resource: dict[str, Any]

    @property
    def service(self) -> str:
        return str(self.resource["service.name"])


@dataclass(frozen=True)
class Identity:
    certificate: Path
    key: Path


class Collector:
    def __init__(self) -> None:
        self.spans: list[Span] = []
        # The headers of the last request.
        self.headers: dict[str, str] = {}
        # While this is set, every request is answered with "unavailable".
        self.unavailable = False
        self._servers = ExitStack()

    def listen(self, protocol: str = "http/protobuf", tls: Identity | None = None) -> str:
        """Returns the URL."""
        port = self._serve_grpc(tls) if protocol == "grpc" else self._serve_http(tls)
        return f"{'https' if tls else 'http'}://127.0.0.1:{port}"

    def named(self, name: str) -> list[Span]:
        return [span for span in self.spans if span.name == name]

    def close(self) -> None:
        self._servers.close()

    def _accept(self, body: bytes, headers: Mapping[str, str]) -> bool:
        if self.unavailable:
            return False
        self.headers = {name.lower(): value for name, value in headers.items()}
        for batch in ExportTraceServiceRequest.FromString(body).resource_spans:
            resource = _as_dict(batch.resource.attributes)
            self.spans += [
                Span(span.name, span.trace_id, span.span_id, span.parent_span_id, _as_dict(span.attributes), resource)
                for scope in batch.scope_spans
                for span in scope.spans
            ]
        return True

    def _serve_http(self, tls: Identity | None) -> int:
        accept = self._accept

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"]))
                if self.path != "/v1/traces":
                    self.send_error(404)
                    return
                self.send_response(200 if accept(body, dict(self.headers)) else 503)
                self.send_header("Content-Length", "0")
                self.end_headers()

        server = self._servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tls.certificate, tls.key)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=lambda: server.serve_forever(poll_interval=0.02), daemon=True).start()
        self._servers.callback(server.shutdown)
        return server.server_port

    def _serve_grpc(self, tls: Identity | None) -> int:
        def export(body: bytes, context: Any) -> bytes:
            if not self._accept(body, dict(context.invocation_metadata())):
                context.abort(grpc.StatusCode.UNAVAILABLE, "unavailable")
            return b""

        service = grpc.method_handlers_generic_handler(
            "opentelemetry.proto.collector.trace.v1.TraceService",
            {"Export": grpc.unary_unary_rpc_method_handler(export)},
        )
        server = grpc.server(ThreadPoolExecutor(1), [service])
        if tls:
            credentials = grpc.ssl_server_credentials([(tls.key.read_bytes(), tls.certificate.read_bytes())])
            port = server.add_secure_port("127.0.0.1:0", credentials)
        else:
            port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        self._servers.callback(server.stop, None)
        return port


def _as_dict(pairs: Iterable[Any]) -> dict[str, Any]:
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in pairs}
