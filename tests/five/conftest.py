from collections.abc import Iterator
from pathlib import Path

import pytest

from harness.five_stack import FiveStack, write_map
from harness.processes import Machine
from harness.xmpp import end_all_agents


@pytest.fixture(autouse=True)
def _agents_end_with_the_test() -> Iterator[None]:
    yield
    end_all_agents()


@pytest.fixture
def map_folder(tmp_path: Path) -> Path:
    return write_map(tmp_path / "map", lanes=2, trees=8)


@pytest.fixture
def stack(machine: Machine, map_folder: Path) -> FiveStack:
    return FiveStack(machine, map_folder)
