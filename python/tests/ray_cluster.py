"""Fixtures for two real Ray nodes. The repository's tests/test_ray.py runs their tests, with only loopback to reach."""

import os
from pathlib import Path

import pytest
import ray
from ray.cluster_utils import Cluster
from support import wait_until

NODE = {"num_cpus": 2, "object_store_memory": 100 << 20, "node_ip_address": "127.0.0.1"}


@pytest.fixture(scope="module")
def cluster(request):
    if len(Path("/proc/net/route").read_text().splitlines()) > 1:
        pytest.fail("Ray probes outside hosts and listens on every address, so run this through tests/test_ray.py")
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    # The nodes cannot import the tests, just as they cannot import a user's script.
    ray.cloudpickle.register_pickle_by_value(request.module)
    cluster = Cluster(initialize_head=True, head_node_args={**NODE, "include_dashboard": False})
    try:
        ray.init(address=cluster.address)
        yield cluster
    finally:
        ray.shutdown()
        cluster.shutdown()


@pytest.fixture(autouse=True)
def two_idle_nodes(cluster):
    """No test leaves an actor or a task behind, however it ends."""
    if not cluster.worker_nodes:
        cluster.add_node(**NODE)
    yield
    wait_until(lambda: ray.available_resources().get("CPU") == ray.cluster_resources()["CPU"])
