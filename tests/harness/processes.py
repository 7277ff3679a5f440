"""Child processes that end with the test, and waiting on conditions."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from harness import ECOTONE

T = TypeVar("T")
Argument = str | int | Path

# Only a hang should reach this, however busy the machine is.
TIMEOUT_SECONDS = 120
# Where there is setpriv, the kernel ends a child even if pytest is killed outright.
DIE_WITH_PARENT = ["setpriv", "--pdeathsig", "KILL"] if shutil.which("setpriv") else []


def wait_until(what: str, attempt: Callable[[], T | None]) -> T:
    """Repeats `attempt` until it returns something true, and returns that."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := attempt()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.05)
    return result


class Process:
    """A program in a process group of its own, whose output goes to files so that it never blocks."""

    def __init__(self, words: Sequence[str], environment: Mapping[str, str], folder: Path, stem: str) -> None:
        self.words = words
        self._stdout = folder / f"{stem}.out"
        self._stderr = folder / f"{stem}.err"
        with self._stdout.open("w") as stdout, self._stderr.open("w") as stderr:
            self._child = subprocess.Popen(
                words,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        self.pid = self._child.pid

    @property
    def stdout(self) -> str:
        return self._stdout.read_text()

    @property
    def stderr(self) -> str:
        return self._stderr.read_text()

    @property
    def running(self) -> bool:
        return self._child.poll() is None

    def first_json(self) -> Any:
        wait_until(f"{self.words} prints a line", lambda: "\n" in self.stdout or not self.running)
        assert self.stdout, f"{self.words} ended without a word:\n{self.stderr}"
        return json.loads(self.stdout.splitlines()[0])

    def last_json(self) -> Any:
        return json.loads(self.output().splitlines()[-1])

    def exit_status(self, timeout_seconds: float = TIMEOUT_SECONDS) -> int:
        return self._child.wait(timeout_seconds)

    def output(self) -> str:
        """Waits for the program to succeed, and returns what it printed."""
        assert self.exit_status() == 0, f"{self.words} failed:\n{self.stderr}"
        return self.stdout

    def send(self, number: signal.Signals) -> None:
        assert self.running, f"{self.words} has ended:\n{self.stderr}"
        self._child.send_signal(number)

    def stop(self) -> Any:
        """Asks the program to end cleanly, and returns its last line of JSON."""
        self.send(signal.SIGTERM)
        return self.last_json()

    def kill(self) -> None:
        # Once the child has been reaped, its pid may belong to another process.
        if self._child.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self._child.wait()


@dataclass(frozen=True)
class Machine:
    """A place to run programs: this machine, or with `entry` a network namespace on it."""

    folder: Path
    started: list[Process]
    address: str = "127.0.0.1"
    entry: Sequence[str] = ()

    def start(self, *words: Argument, environment: Mapping[str, Argument] | None = None) -> Process:
        # The user's own server, token, collector and proxies must not reach a test.
        variables = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("ECOTONE_", "OTEL_")) and not name.lower().endswith("_proxy")
        }
        variables["ECOTONE_RUNS"] = str(self.folder / "runs")
        variables |= {name: str(value) for name, value in (environment or {}).items()}
        stem = f"{len(self.started):03}-{Path(str(words[0])).name}"
        self.started.append(Process([*self.entry, *DIE_WITH_PARENT, *map(str, words)], variables, self.folder, stem))
        return self.started[-1]

    def run(self, *words: Argument, environment: Mapping[str, Argument] | None = None) -> str:
        return self.start(*words, environment=environment).output()

    def path_with_ecotone(self) -> str:
        """A PATH for scripts that call the program by its name."""
        link = self.folder / "bin" / "ecotone"
        link.parent.mkdir(exist_ok=True)
        if not link.is_symlink():
            link.symlink_to(ECOTONE)
        return f"{link.parent}{os.pathsep}{os.environ['PATH']}"

    def inside(self, holder: Process, address: str) -> "Machine":
        """The network namespace that `holder` is in."""
        entry = ["nsenter", f"--target={holder.pid}", "--user", "--net", "--preserve-credentials"]
        return replace(self, address=address, entry=entry)

    def close(self) -> None:
        """Ends every process, and prints the logs of those that ran to the last, which pytest shows on a failure."""
        for process in reversed(self.started):
            if process.running and process.stderr:
                print(f"--- {' '.join(process.words)}\n{process.stderr[-3000:]}")
            process.kill()
