"""What a real OTLP receiver gets from the world, and from agent processes in Rust and Python."""

import socket
import sys
import time
from collections import Counter
from contextlib import closing
from typing import Any

import pytest

from harness import ECOTONE
from harness.collector import PROTOCOLS, Collector, Identity
from harness.deployment import Deployment
from harness.processes import Argument, Machine, Process, wait_until

TICKS = 20
MEADOW = ("--json", "--backend=cpu", "--threads=1", "--seed=7", "--set=species.rabbit.count=200")
EVERY_TICK = {"OTEL_TRACES_SAMPLER": "always_on"}
PYTHON_FOXES = """
import ecotone
ecotone.play(lambda me: ecotone.act.rest().wake_after(0.1).because("a nap"), "fox", name="python")
"""


def exporting_to(url: str, protocol: str = "http/protobuf") -> dict[str, Argument]:
    return {"OTEL_EXPORTER_OTLP_ENDPOINT": url, "OTEL_EXPORTER_OTLP_PROTOCOL": protocol}


def url_of(port: socket.socket) -> str:
    return f"http://127.0.0.1:{port.getsockname()[1]}"


def start_run(machine: Machine, variables: dict[str, Argument], *flags: Argument, ticks: int = TICKS) -> Process:
    return machine.start(ECOTONE, "run", *MEADOW, f"--ticks={ticks}", *flags, environment=variables)


def run(machine: Machine, variables: dict[str, Argument], *flags: Argument, ticks: int = TICKS) -> Process:
    process = start_run(machine, variables, *flags, ticks=ticks)
    process.output()
    return process


def serve(machine: Machine, variables: dict[str, Argument], *flags: Argument) -> Process:
    return machine.start(ECOTONE, "serve", *MEADOW, "--listen=127.0.0.1:0", *flags, environment=variables)


def play_in_three_processes(machine: Machine, variables: dict[str, Argument]) -> Any:
    world = serve(machine, variables, "--deadline=none", "--pace=max", "--wait-for=2", f"--ticks={TICKS}")
    access = variables | {"ECOTONE_SERVER": world.first_json()["listening"]}
    rust = machine.start(ECOTONE, "agents", "--species=rabbit", "--name=rust", environment=access)
    machine.run(sys.executable, "-c", PYTHON_FOXES, environment=access)
    rust.output()
    return world.last_json()["state_hash"]


@pytest.fixture(scope="module")
def untraced_hash_of_three(tmp_path_factory: pytest.TempPathFactory) -> Any:
    with closing(Machine(tmp_path_factory.mktemp("untraced"), [])) as machine:
        return play_in_three_processes(machine, {})


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_one_trace_spans_the_world_and_rust_and_python(
    machine: Machine, collector: Collector, protocol: str, untraced_hash_of_three: str
) -> None:
    variables = exporting_to(collector.listen(protocol), protocol) | EVERY_TICK

    assert play_in_three_processes(machine, variables) == untraced_hash_of_three

    ticks = {span.trace_id: span for span in collector.named("tick")}
    assert len(ticks) == TICKS
    assert not any(tick.parent_id for tick in ticks.values())
    spans = {span.id: span for span in collector.spans}
    shapes: dict[bytes, Counter[tuple[str, str, str]]] = {trace_id: Counter() for trace_id in ticks}
    for span in collector.spans:
        if span.name != "tick":
            assert spans[span.parent_id].trace_id == span.trace_id
            shapes[span.trace_id][span.service, span.name, spans[span.parent_id].name] += 1
    whole = Counter(
        [
            ("ecotone-world", "perceive", "tick"),
            ("ecotone-world", "wait", "tick"),
            ("ecotone-agents", "cognize", "wait"),
            ("ecotone-python", "cognize", "wait"),
            ("ecotone-world", "act", "tick"),
        ]
    )
    # A process with nothing to decide in a tick has no span in it.
    assert whole in shapes.values()
    assert all(shape <= whole for shape in shapes.values())
    for span in collector.named("cognize"):
        assert span.attributes["ecotone.tick"] == ticks[span.trace_id].attributes["ecotone.tick"]
        assert span.attributes["ecotone.process"] == ("python" if span.service == "ecotone-python" else "rust")
    assert any(span.attributes["ecotone.percepts"] > 0 for span in collector.named("cognize"))


@pytest.mark.parametrize("sampler", ["always_on", "always_off"])
def test_a_chosen_agent_has_a_span_for_each_decision(machine: Machine, collector: Collector, sampler: str) -> None:
    variables = exporting_to(collector.listen()) | {"OTEL_TRACES_SAMPLER": sampler}

    traced = run(machine, variables, "--trace-agents=1,2", ticks=60)

    assert traced.last_json()["state_hash"] == run(machine, {}, ticks=60).last_json()["state_hash"]
    decisions = collector.named("decision")
    assert {span.attributes["ecotone.agent"] for span in decisions} == {1, 2}
    ticks = {span.attributes["ecotone.tick"]: span.id for span in collector.named("tick")}
    assert bool(ticks) == (sampler == "always_on")
    for span in decisions:
        assert all(span.attributes[f"ecotone.{key}"] for key in ("action", "reason", "outcome")), span
        assert span.parent_id == ticks.get(span.attributes["ecotone.tick"], b"")


def test_by_default_at_most_ten_ticks_a_second_are_traced(machine: Machine, collector: Collector) -> None:
    started = time.monotonic()
    run(machine, exporting_to(collector.listen()), ticks=300)
    seconds = time.monotonic() - started

    ticks = len(collector.named("tick"))
    assert 1 <= ticks <= 1 + 10 * seconds
    # However many agents there are.
    assert len(collector.spans) == 3 * ticks


def test_a_ratio_samples_whole_traces(machine: Machine, collector: Collector) -> None:
    ratio = {"OTEL_TRACES_SAMPLER": "parentbased_traceidratio", "OTEL_TRACES_SAMPLER_ARG": "0.25"}

    run(machine, exporting_to(collector.listen()) | ratio, ticks=300)

    # Seven standard deviations on each side of 75.
    assert 22 < len(collector.named("tick")) == len(collector.named("act")) < 128


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_tls_headers_and_the_resource_are_as_asked(machine: Machine, collector: Collector, protocol: str) -> None:
    secret = Deployment.make(machine).secret
    variables = exporting_to(collector.listen(protocol, Identity(secret("tls.crt"), secret("tls.key"))), protocol)
    variables |= {
        "OTEL_EXPORTER_OTLP_HEADERS": "x-key=open%20sesame, x-share=a%2Cb%3D100%",
        "OTEL_SERVICE_NAME": "pond",
        "OTEL_RESOURCE_ATTRIBUTES": "class=7b%2C%20ma%C3%B1ana",
    }

    assert "certificate" in run(machine, variables).stderr
    assert not collector.spans
    run(machine, variables | {"OTEL_EXPORTER_OTLP_CERTIFICATE": secret("tls.crt")})

    assert collector.headers["x-key"] == "open sesame"
    assert collector.headers["x-share"] == "a,b=100%"
    assert {(span.service, span.resource["class"]) for span in collector.spans} == {("pond", "7b, mañana")}


def test_a_failing_collector_is_reported_and_changes_nothing(machine: Machine) -> None:
    # With an hour to wait, a run that waited for its collector would outlast the test.
    patient: dict[str, Argument] = {"OTEL_EXPORTER_OTLP_TIMEOUT": 3_600_000, **EVERY_TICK}
    with socket.socket() as refusing, socket.create_server(("127.0.0.1", 0)) as hanging:
        refusing.bind(("127.0.0.1", 0))
        urls = {"refused": url_of(refusing), "no answer": url_of(hanging)}
        cases = [
            (cause, start_run(machine, exporting_to(urls[cause], p) | patient)) for cause in urls for p in PROTOCOLS
        ]
        untraced_hash = run(machine, {}).last_json()["state_hash"]

        for cause, process in cases:
            assert process.last_json()["state_hash"] == untraced_hash
            assert any(urls[cause] in line and cause in line for line in process.stderr.splitlines()), process.stderr
            assert f"lost {3 * TICKS} of {3 * TICKS} spans" in process.stderr


def test_an_outage_is_reported_once_and_so_is_its_end(machine: Machine, collector: Collector) -> None:
    collector.unavailable = True
    world = serve(machine, exporting_to(collector.listen()) | {"OTEL_BSP_SCHEDULE_DELAY": 50})
    wait_until("the outage is reported", lambda: "503" in world.stderr)

    collector.unavailable = False
    wait_until("its end is reported", lambda: "is back" in world.stderr)

    world.stop()
    assert collector.spans
    assert [world.stderr.count(words) for words in ("cannot send traces", "is back", "lost")] == [1, 1, 1]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_an_empty_twin_is_not_set(machine: Machine, collector: Collector, protocol: str) -> None:
    headers = {"OTEL_EXPORTER_OTLP_TRACES_HEADERS": "", "OTEL_EXPORTER_OTLP_HEADERS": "x-key=a%20b"}

    run(machine, exporting_to(collector.listen(protocol), protocol) | headers, ticks=1)

    assert collector.headers["x-key"] == "a b"


def test_unsupported_values_are_named_and_the_spans_arrive(machine: Machine, collector: Collector) -> None:
    unsupported = {
        "OTEL_EXPORTER_OTLP_PROTOCOL": "http/json",
        "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
        "OTEL_TRACES_EXPORTER": "otlp,console",
        "OTEL_TRACES_SAMPLER": "parentbased_jaeger_remote",
        "OTEL_BSP_MAX_QUEUE_SIZE": "0",
    }

    log = run(machine, exporting_to(collector.listen()) | unsupported, ticks=1).stderr

    assert [log.count(name) for name in unsupported] == [1] * len(unsupported)
    assert len(collector.named("tick")) == 1


def test_another_exporter_does_not_send_spans_to_the_collector(machine: Machine, collector: Collector) -> None:
    log = run(machine, exporting_to(collector.listen()) | {"OTEL_TRACES_EXPORTER": "console"}, ticks=1).stderr

    assert "OTEL_TRACES_EXPORTER" in log
    assert not collector.spans
