"""Runs python/tests/ray_*.py where Ray can reach nothing, and can leave no process behind."""

import sys
import tempfile

import pytest

from harness import ECOTONE, ROOT
from harness.network import Network
from harness.processes import Machine

pytestmark = pytest.mark.full

# When the first process of a PID namespace ends, the kernel ends all the others.
IN_NAMESPACES = ("unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc")


@pytest.mark.parametrize("file", ["ray_play.py", "ray_sweeps.py", "ray_learning.py"])
def test_on_two_ray_nodes(machine: Machine, file: str) -> None:
    Network.require(machine)
    tests = sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--tb=short", ROOT / "python/tests" / file

    # Ray's sockets need a shorter path than pytest's folder has. It also writes a token into the home folder.
    with tempfile.TemporaryDirectory() as short:
        environment = {"ECOTONE_BIN": str(ECOTONE), "RAY_TMPDIR": short, "HOME": short}
        run = machine.start(
            *IN_NAMESPACES, "sh", "-c", 'ip link set lo up && "$@"', "sh", *tests, environment=environment
        )
        try:
            assert run.exit_status(timeout_seconds=600) == 0, run.stdout + run.stderr
        finally:
            run.kill()
    print(run.stdout)
