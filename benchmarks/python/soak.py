"""Serves a world for a million ticks while agent processes and pages come and go, and fails if memory grows.

Usage: soak.py ECOTONE [TICKS]. It needs Linux.
"""

import json
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

PARTS = 5
MAX_CLIENTS = 4
# A WatchRequest with protocol_version = 1.
WATCH = b"POST /watch HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n\x08\x01"
# The first part is for buffers and histories to fill. After it, this much is the allocator's noise.
MAX_GROWTH = 1.1

Process = subprocess.Popen[bytes]


class Soak:
    def __init__(self, program: str, ticks: int, stack: ExitStack) -> None:
        self.program = program
        self.rng = random.Random(1)
        self.events = Counter[str]()
        self.agents: list[Process] = []
        self.pages: list[tuple[socket.socket, bool]] = []
        runs = stack.enter_context(tempfile.TemporaryDirectory())
        flags = f"--ticks={ticks}", "--pace=max", "--threads=1", "--listen=127.0.0.1:0", "--keep-mb=20"
        self.server = self.start("serve", "rabbits", f"--runs={runs}", *flags)
        stack.callback(kill_all, self.server)
        self.server_flag = f"--server={next_line(self.server)['listening']}"
        self.viewer = self.start("view", self.server_flag, "--listen=127.0.0.1:0")
        stack.callback(kill_all, self.viewer)
        stack.callback(lambda: kill_all(*self.agents))
        self.page_port = int(next_line(self.viewer)["listening"].rpartition(":")[2])

    def start(self, *words: str) -> Process:
        command = [self.program, "--json", "--quiet", *words]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def status(self) -> Any:
        """None once the world has ended."""
        return json.loads(self.start("status", self.server_flag).communicate()[0] or "null")

    def add_or_remove_agent(self) -> None:
        if self.rng.randrange(MAX_CLIENTS) >= len(self.agents):
            mind = self.rng.choice(["reactive", "reactive", "bdi-rabbit"])
            self.agents.append(self.start("agents", self.server_flag, f"--mind={mind}", "--reconnect=0"))
            return
        agent = self.agents.pop(self.rng.randrange(len(self.agents)))
        is_killed = self.rng.random() < 0.5
        if is_killed:
            agent.kill()
        else:
            agent.terminate()
        agent.communicate()
        self.events["agent processes killed" if is_killed else "agent processes that left"] += 1

    def add_or_remove_page(self) -> None:
        if self.rng.randrange(MAX_CLIENTS) >= len(self.pages):
            page = socket.create_connection(("127.0.0.1", self.page_port))
            page.sendall(WATCH)
            page.setblocking(False)
            self.pages.append((page, self.rng.random() < 0.7))
            self.events["pages"] += 1
        else:
            self.pages.pop(self.rng.randrange(len(self.pages)))[0].close()
        for page, reads in self.pages:
            if not reads:
                continue
            with suppress(BlockingIOError):
                while received := page.recv(1 << 20):
                    self.events["bytes read by pages"] += len(received)


def next_line(process: Process) -> Any:
    assert process.stdout
    return json.loads(process.stdout.readline())


def kill_all(*processes: Process) -> None:
    for process in processes:
        process.kill()
        process.wait()


def megabytes(process: Process) -> float:
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * 4096 / 1e6


def main(program: str, ticks: str = "1000000") -> None:
    parts: list[list[tuple[float, float]]] = [[] for _ in range(PARTS)]
    with ExitStack() as stack:
        soak = Soak(program, int(ticks), stack)
        while (status := soak.status()) and status["tick"] < int(ticks):
            parts[status["tick"] * PARTS // int(ticks)].append((megabytes(soak.server), megabytes(soak.viewer)))
            soak.add_or_remove_agent()
            soak.add_or_remove_page()
            time.sleep(0.1)
        summary = next_line(soak.server)

    medians = [[statistics.median(column) for column in zip(*part, strict=True)] for part in parts]
    print("| Up to tick | Megabytes: server | viewer |\n|---|---|---|")
    for number, (server, viewer) in enumerate(medians, 1):
        print(f"| {number * int(ticks) // PARTS:,} | {server:.1f} | {viewer:.1f} |")
    facts = {**soak.events, "remote decisions": summary["remote_decisions"], **summary["populations"]}
    print("\n" + "; ".join(f"{name}: {count:,}" for name, count in facts.items()))
    if summary["ticks"] != int(ticks) or not summary["populations"]["rabbit"] or not summary["remote_decisions"]:
        sys.exit("the world did not live to its end with remote minds")
    if any(last > MAX_GROWTH * early for early, last in zip(medians[1], medians[-1], strict=True)):
        sys.exit("memory has grown")


if __name__ == "__main__":
    main(*sys.argv[1:])
