"""Several hosts on one machine: network namespaces round a bridge, with no route to anything else.

The namespaces have no names. Each is held by a sleeping process, and so cannot outlive the test. They belong to
a user namespace, so root is not needed.
"""

import shutil

import pytest

from harness.processes import Machine, wait_until


class Network:
    def __init__(self, machine: Machine) -> None:
        Network.require(machine)
        self._switch, _ = _namespace(machine, "0.0.0.0", "--map-root-user")
        self._ports: dict[str, str] = {}
        self._switch.run("ip", "link", "add", "lan", "up", "type", "bridge")

    @staticmethod
    def require(machine: Machine) -> None:
        """Skips the test where namespaces cannot be made."""
        for program in ("unshare", "nsenter", "ip"):
            if not shutil.which(program):
                pytest.skip(f"network namespaces need Linux and `{program}`")
        trial = machine.start("unshare", "--map-root-user", "--net", "ip", "link", "add", "lan", "type", "bridge")
        if trial.exit_status() != 0:
            pytest.skip(f"this user cannot make a network namespace with a bridge: {trial.stderr.strip()}")

    def add_host(self) -> Machine:
        number = len(self._ports) + 1
        host, pid = _namespace(self._switch, f"10.0.0.{number}")
        port = self._ports[host.address] = f"port{number}"
        self._switch.run("ip", "link", "add", port, "type", "veth", "peer", "name", "eth0", "netns", pid)
        self._switch.run("ip", "link", "set", port, "master", "lan", "up")
        host.run("ip", "address", "add", f"{host.address}/24", "dev", "eth0")
        host.run("ip", "link", "set", "eth0", "up")
        host.run("ip", "link", "set", "lo", "up")
        return host

    def disconnect(self, host: Machine) -> None:
        """Pulls the cable at the switch, so that neither end's sockets are told."""
        self._switch.run("ip", "link", "set", self._ports[host.address], "down")

    def reconnect(self, host: Machine) -> None:
        self._switch.run("ip", "link", "set", self._ports[host.address], "up")


def _namespace(parent: Machine, address: str, *flags: str) -> tuple[Machine, int]:
    holder = parent.start("unshare", *flags, "--net", "sh", "-c", "echo made; exec sleep infinity")
    # Entering any sooner would enter the parent's network.
    wait_until("the namespace is made", lambda: holder.stdout or not holder.running)
    assert holder.running, holder.stderr
    return parent.inside(holder, address), holder.pid
