import signal
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import IS_FULL
from harness.collector import Collector
from harness.network import Network
from harness.processes import Machine


def pytest_configure() -> None:
    # A shell starts a background job with Ctrl-C ignored, and the programs that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.get_closest_marker("full") and not IS_FULL:
        pytest.skip("needs ECOTONE_FULL=1")


@pytest.fixture
def machine(tmp_path: Path) -> Iterator[Machine]:
    machine = Machine(tmp_path, [])
    yield machine
    machine.close()


@pytest.fixture
def collector() -> Iterator[Collector]:
    collector = Collector()
    yield collector
    collector.close()


@pytest.fixture
def network(machine: Machine) -> Network:
    return Network(machine)
