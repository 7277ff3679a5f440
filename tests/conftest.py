import os
import signal
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness.collector import Collector
from harness.network import Network
from harness.processes import Machine


def pytest_configure() -> None:
    # A shell starts a background job with Ctrl-C ignored, and the programs that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if os.environ.get("ECOTONE_FULL") != "1":
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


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
