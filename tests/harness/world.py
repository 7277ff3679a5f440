"""A served world with TLS and tokens, and its clients."""

from collections.abc import Callable
from typing import Any

from harness import ECOTONE
from harness.deployment import Deployment
from harness.processes import Argument, Machine, Process, wait_until

Status = dict[str, Any]


class World:
    def __init__(self, machine: Machine, *flags: Argument) -> None:
        self._machine = machine
        self._deployment = Deployment.make(machine)
        secret = self._deployment.secret
        self.process = machine.start(
            *(ECOTONE, "serve", "--json", "--backend=cpu", "--threads=1", f"--listen={machine.address}:0"),
            *("--tokens", secret("tokens.toml"), "--tls-cert", secret("tls.crt"), "--tls-key", secret("tls.key")),
            *flags,
        )
        self.address: str = self.process.first_json()["listening"]

    def access(self, role: str) -> dict[str, Argument]:
        """The environment of a client."""
        return {
            "ECOTONE_SERVER": self.address,
            "ECOTONE_TOKEN": self._deployment.token(role),
            "ECOTONE_CA": self._deployment.secret("tls.crt"),
        }

    def join(self, host: Machine, name: str, *flags: Argument) -> Process:
        return host.start(ECOTONE, "agents", "--json", "--name", name, *flags, environment=self.access("agent"))

    def status(self) -> Status:
        """Also checks, at every look, that each living agent has exactly one controller."""
        status: Status = self._machine.start(ECOTONE, "status", "--json", environment=self.access("viewer")).last_json()
        assert status["server_agents"] + sum(client["agents"] for client in status["clients"]) == status["agents"]
        return status

    def wait_until(self, what: str, holds: Callable[[Status], bool]) -> Status:
        def attempt() -> Status | None:
            status = self.status()
            return status if holds(status) else None

        return wait_until(what, attempt)

    def wait_for_drivers(self, *names: str) -> Status:
        """Waits until just these clients are there, once each, and all have agents."""
        return self.wait_until(
            f"the clients are {names}",
            lambda status: sorted(client["name"] for client in status["clients"]) == sorted(names)
            and all(client["agents"] > 0 for client in status["clients"]),
        )

    def wait_ticks(self, ticks: int) -> Status:
        goal = self.status()["tick"] + ticks
        return self.wait_until(f"tick {goal}", lambda status: status["tick"] >= goal)
