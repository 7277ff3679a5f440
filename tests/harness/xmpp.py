"""The prosody of deploy/, SPADE's own server, and SPADE agents that do what a test tells them."""

import asyncio
import json
import socket
import sys
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

from spade.agent import Agent
from spade.behaviour import CyclicBehaviour
from spade.container import Container
from spade.message import Message
from spade.template import Template

from harness import ROOT
from harness.processes import TIMEOUT_SECONDS, Machine, wait_until

SIMULATOR = "fiveserver@localhost"
# A message's "five" metadata, and its body, which is parsed if it is a JSON object.
Answer = tuple[str, Any]
MISSING_CAMERA = "999"
# As `spade run`, but without the machine's other address and the web page's fixed port.
SPADE_SERVER = """
import shutil, sys
from pathlib import Path
from unittest.mock import patch
import pyjabber.server, spade.container
from pyjabber.server_parameters import Parameters

shutil.copytree(Path(pyjabber.__file__).parent / "network/certs", "certs", dirs_exist_ok=True)
parameters = Parameters(client_port=int(sys.argv[1]), server_port=0, database_in_memory=True, cert_path="certs")
with patch.multiple(pyjabber.server, setup_query_local_ip=lambda: None, HttpServer=lambda apps: None):
    server = pyjabber.server.Server(parameters)
spade.container.Container().loop.run_until_complete(server.start())
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Prosody:
    def __init__(self, machine: Machine, configuration: Path = ROOT / "deploy/prosody") -> None:
        self._machine = machine
        self._script = configuration / "start"
        self._folder = machine.folder / "prosody"
        self.certificate = self._folder / "certificates/localhost.crt"
        self.port = free_port()
        self.flag = f"--xmpp={machine.address}:{self.port}"
        self.start()

    def start(self) -> None:
        process = self._machine.start(self._script, self.port, self._folder)
        self.process = process
        wait_until("prosody listens", lambda: "Activated service 'c2s'" in process.stdout or not process.running)
        assert process.running, process.stdout + process.stderr


class Pyjabber:
    def __init__(self, machine: Machine) -> None:
        self.port = free_port()
        self.flag = f"--xmpp=127.0.0.1:{self.port}"
        process = machine.start(sys.executable, "-c", SPADE_SERVER, self.port)
        wait_until("pyjabber listens", lambda: "Server started" in process.stderr or not process.running)
        assert process.running, process.stderr


class InboxBehaviour(CyclicBehaviour):
    def __init__(self, inbox: deque[Answer]) -> None:
        super().__init__()
        self._inbox = inbox

    async def run(self) -> None:
        if message := await self.receive(TIMEOUT_SECONDS):
            body = json.loads(message.body) if message.body.startswith("{") else message.body
            self._inbox.append((message.get_metadata("five"), body))


class ScriptedAgent:
    """All agents of a process share SPADE's event loop, which runs whenever a test waits for one of them."""

    living: ClassVar[list["ScriptedAgent"]] = []

    def __init__(self, name: str, server: Prosody | Pyjabber) -> None:
        self.name = name
        self._inbox: deque[Answer] = deque()
        self._agent = Agent(f"{name}@localhost", "secret", port=server.port)
        self._behaviour = InboxBehaviour(self._inbox)
        command, image, error = (Template(metadata={"five": kind}) for kind in ("command", "image", "error"))
        self._agent.add_behaviour(self._behaviour, command | image | error)
        self._run(self._agent.start(auto_register=True))
        ScriptedAgent.living.append(self)

    def say(self, body: str, metadata: dict[str, str] | None = None) -> None:
        self._run(self._behaviour.send(Message(to=SIMULATOR, body=body, metadata=metadata)))

    def send(self, name: str, *data: Any) -> None:
        """Puts each element but a flag in a string, as FIVE's agents do."""
        strings = [each if isinstance(each, str | bool) else json.dumps(each) for each in data]
        self.say(json.dumps({"commandName": name, "data": strings}), {"five": "command"})

    def send_raw(self, xml: str) -> None:
        self._agent.client.send(xml)

    def next(self) -> Answer:
        self._wait_until(f"{self.name} gets an answer", lambda: bool(self._inbox))
        return self._inbox.popleft()

    def expect(self, kind: str) -> Any:
        answer = self.next()
        assert answer[0] == kind, str(answer)[:300]
        return answer[1]

    def create(self, place: Any = "Spawner 1", kind: str = "Tractor") -> Any:
        self.send("create", self.name, kind, place, True)
        return self.expect("command")

    def move_to(self, target: Any) -> Any:
        self.send("moveTo", target)
        return self.expect("command")

    def remaining_answers(self) -> list[Answer]:
        """Returns the unread answers. To know where they end, it sends a bad command and reads up to the error."""
        self.send("cameraFov", MISSING_CAMERA, 60)
        answers = []
        while (answer := self.next())[0] != "error" or answer[1]["command"] != "cameraFov":
            answers.append(answer)
        return answers

    def reconnect(self) -> None:
        """SPADE does not reconnect by itself."""
        client = self._agent.client
        self._wait_until(f"{self.name} sees that it is cut off", lambda: not client.is_connected())
        client.connected_event.clear()
        self._run(self._connect())

    def close(self) -> None:
        ScriptedAgent.living.remove(self)
        self._behaviour.kill()
        self._run(self._disconnect())

    async def _connect(self) -> None:
        self._agent.client.connect(host="localhost", port=self._agent.xmpp_port)
        await self._agent.client.connected_event.wait()

    async def _disconnect(self) -> None:
        await self._agent.client.disconnect()

    def _wait_until(self, what: str, holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not holds():
            assert time.monotonic() < deadline, f"gave up waiting until {what}"
            self._run(asyncio.sleep(0.002))

    def _run(self, work: Any) -> None:
        Container().loop.run_until_complete(asyncio.wait_for(work, TIMEOUT_SECONDS))


def end_all_agents() -> None:
    loop = Container().loop
    while ScriptedAgent.living:
        ScriptedAgent.living[-1].close()
    for task in asyncio.all_tasks(loop):
        task.cancel()
    loop.run_until_complete(asyncio.sleep(0.01))
