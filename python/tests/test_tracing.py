"""Spans, and collectors that are missing. Each program runs apart, since a process has one global provider."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import grpc
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc
from support import CALM, python, small_world

PLAY = """if True:
    import ecotone, os, sys
    from opentelemetry import trace
    def mind(me):
        with trace.get_tracer("mine").start_as_current_span("ponder"):
            pass
    print(ecotone.play(mind, ids=[1, 2], every_ticks=1, name="pupil", raise_errors=True).decisions, flush=True)
"""


class Collector(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.spans = []
        self.headers = {}

    def Export(self, request, context):
        if context:
            self.headers.update(context.invocation_metadata())
        for group in request.resource_spans:
            service = attributes(group.resource)["service.name"]
            self.spans += [(service, span) for scope in group.scope_spans for span in scope.spans]
        return trace_service_pb2.ExportTraceServiceResponse()

    def named(self, name):
        return [span for _, span in self.spans if span.name == name]


def attributes(holder):
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in holder.attributes}


@pytest.fixture(params=["http/protobuf", "grpc"])
def protocol(request):
    return request.param


@pytest.fixture
def collector(protocol, monkeypatch):
    collector = Collector()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            collector.headers.update((name.lower(), value) for name, value in self.headers.items())
            collector.Export(trace_service_pb2.ExportTraceServiceRequest.FromString(body), None)
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

    if protocol == "grpc":
        server = grpc.server(ThreadPoolExecutor(1))
        trace_service_pb2_grpc.add_TraceServiceServicer_to_server(collector, server)
        aim(monkeypatch, f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}", protocol)
        server.start()
        yield collector
        server.stop(None)
    else:
        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            aim(monkeypatch, f"127.0.0.1:{server.server_port}", protocol)
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            yield collector
            server.shutdown()


def aim(monkeypatch, address, protocol="http/protobuf"):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://{address}")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def run(program, world):
    with python("-c", program, server=world) as process:
        output, errors = process.communicate()
    assert process.returncode == 0, errors
    return output, errors


def test_a_minds_own_spans_nest_in_cognize_and_only_on_sampled_ticks(collector, monkeypatch):
    monkeypatch.setenv("OTEL_TRACES_SAMPLER", "traceidratio")
    monkeypatch.setenv("OTEL_TRACES_SAMPLER_ARG", "0.5")
    with small_world(CALM, ticks=40) as world:
        monkeypatch.setenv("OTEL_TRACES_SAMPLER_ARG", "0")
        # As a Ray actor ends: with no chance to flush at exit.
        assert run(PLAY + "    os._exit(0)", world) == ("80\n", "")
        world.wait()
    cognized, pondered = collector.named("cognize"), collector.named("ponder")
    assert 0 < len(cognized) < 40
    assert sorted(span.parent_span_id for span in cognized) == sorted(span.span_id for span in collector.named("wait"))
    assert sorted(span.parent_span_id for span in pondered) == sorted(2 * [span.span_id for span in cognized])
    assert attributes(cognized[0]).items() > {"ecotone.percepts": 2, "ecotone.process": "pupil"}.items()
    assert {service for service, _ in collector.spans} == {"ecotone-world", "ecotone-python"}


@pytest.mark.parametrize("protocol", ["http/protobuf"])
def test_a_programs_own_provider_is_used(collector):
    program = """if True:
        import ecotone
        from opentelemetry import trace
        from opentelemetry.sdk.trace import TracerProvider, export
        provider = TracerProvider()
        provider.add_span_processor(export.SimpleSpanProcessor(export.ConsoleSpanExporter(formatter=lambda s: s.name)))
        trace.set_tracer_provider(provider)
        ecotone.play(lambda me: None)
    """
    with small_world(CALM, ticks=1) as world:
        assert run(program, world) == ("cognize", "")
    assert not collector.named("cognize")


@pytest.mark.parametrize("protocol", ["http/protobuf"])
@pytest.mark.parametrize("fault", ["dead", "hanging"])
@pytest.mark.parametrize("client_protocol", ["http/protobuf", "grpc"])
@pytest.mark.usefixtures("collector")
def test_a_collector_that_is_down_is_reported_once(client_protocol, fault, monkeypatch):
    """The server has one that works."""
    with small_world(CALM, ticks=20) as world, socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if fault == "hanging":
            port.listen()
        address = f"127.0.0.1:{port.getsockname()[1]}"
        aim(monkeypatch, address, client_protocol)
        # A client that waited for an export to give up would outlast the test's time limit.
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_TIMEOUT", "1000000")
        monkeypatch.setenv("OTEL_BSP_MAX_QUEUE_SIZE", "1")
        monkeypatch.setenv("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", "1")
        output, errors = run(PLAY, world)
    assert output == "40\n"
    (line,) = errors.splitlines()
    assert f"cannot send spans to the collector at http://{address}" in line


def test_a_client_that_cannot_trace_warns_once_and_plays_on(dead_address, monkeypatch):
    with small_world(CALM, ticks=1) as first, small_world(CALM, ticks=1) as second:
        aim(monkeypatch, dead_address)
        plays = f"[ecotone.play(lambda me: None, server=each).tick for each in {[first.address, second.address]}]"
        output, errors = run(f"import sys; sys.modules['opentelemetry'] = None; import ecotone; print({plays})", first)
    assert output == "[1, 1]\n"
    (line,) = errors.splitlines()
    assert "[trace]" in line


def test_values_that_are_not_supported_are_named_and_ignored(collector, protocol, monkeypatch):
    unsupported = {
        "OTEL_TRACES_EXPORTER": "Zipkin, OTLP",
        "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL": "http/json",
        "OTEL_EXPORTER_OTLP_TRACES_COMPRESSION": "zstd",
        "OTEL_TRACES_SAMPLER": "xray",
        # Less than the default size of a batch.
        "OTEL_BSP_MAX_QUEUE_SIZE": "100",
    }
    supported = {
        "OTEL_EXPORTER_OTLP_PROTOCOL": protocol.upper(),
        "OTEL_EXPORTER_OTLP_COMPRESSION": "none",
        "OTEL_EXPORTER_OTLP_HEADERS": "x-key=Basic%20a%2Cb%3D",
    }
    with small_world(CALM, ticks=1) as world:
        for name, value in (unsupported | supported).items():
            monkeypatch.setenv(name, value)
        output, errors = run(PLAY, world)
    assert output == "2\n"
    assert len(collector.named("cognize")) == 1
    assert collector.headers["x-key"] == "Basic a,b="
    assert len(errors.splitlines()) == len(unsupported)
    assert all(word in errors for word in ("zipkin", "http/json", "zstd", "xray", "OTEL_BSP_"))


@pytest.mark.parametrize("switch", [None, ("OTEL_SDK_DISABLED", "true"), ("OTEL_TRACES_EXPORTER", "none")])
def test_nothing_is_imported_when_tracing_is_off(switch, dead_address, monkeypatch):
    if switch:
        aim(monkeypatch, dead_address)
        monkeypatch.setenv(*switch)
    with small_world(CALM, ticks=1) as world:
        program = "import ecotone, sys; ecotone.play(lambda me: None); print('opentelemetry' in sys.modules)"
        assert run(program, world) == ("False\n", "")


def test_spans_for_another_exporter_do_not_go_to_the_otlp_endpoint(dead_address, monkeypatch):
    aim(monkeypatch, dead_address)
    monkeypatch.setenv("OTEL_TRACES_EXPORTER", "console")
    with small_world(CALM, ticks=1) as world:
        program = "import ecotone, sys; ecotone.play(lambda me: None); print('opentelemetry' in sys.modules)"
        output, errors = run(program, world)
    assert output == "False\n"
    assert "console" in errors
