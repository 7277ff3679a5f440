"""A world server as a child of this process."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Mapping, Sequence
from typing import IO, Any

from ._errors import LocalWorldError

STOP_SECONDS = 10.0

# A server stops when its standard input ends, which the kernel sees to however this process dies. A forked child
# would keep that pipe open, so it lets go of its copies. The lock keeps a fork out of the moment of their making.
_tethers: weakref.WeakSet[IO[bytes]] = weakref.WeakSet()
_tethers_lock = threading.RLock()


def _let_go_of_tethers() -> None:
    for tether in list(_tethers):
        tether.close()
    _tethers_lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_tethers_lock.acquire, after_in_parent=_tethers_lock.release, after_in_child=_let_go_of_tethers
    )


class LocalWorld:
    """Starts `ecotone serve` on a free loopback port. It ends with its `with` block, or at the latest with Python.

    By default it waits for one client, never goes on without an answer, and runs as fast as it can, so a run repeats
    exactly.

    Args:
        scenario: A built-in name or a file.
        seed: In place of the scenario's.
        settings: Changes to the scenario, such as `{"species.fox.count": 40}`.
        ticks: Where the run ends. With neither this nor `seconds`, it never does.
        seconds: The same, in simulated seconds.
        wait_for: How many clients must join before the first tick.
        deadline_ms: How long a tick waits for answers. None is for ever.
        pace: Simulated seconds to each real one. None is as fast as it can.
        out: A new or empty folder to record the run into. None records nothing.
        arguments: More flags for `ecotone serve`, such as `["--threads", "1"]`.
        binary: The `ecotone` program. By default ECOTONE_BIN, or else the one on the PATH.

    Raises:
        LocalWorldError: With the server's own words, if it does not start.
    """

    address: str
    """Where it listens, as "host:port"."""

    def __init__(
        self,
        scenario: str | os.PathLike[str] = "meadow",
        *,
        seed: int | None = None,
        settings: Mapping[str, object] | None = None,
        ticks: int | None = None,
        seconds: float | None = None,
        wait_for: int = 1,
        deadline_ms: int | None = None,
        pace: float | None = None,
        out: str | os.PathLike[str] | None = None,
        arguments: Sequence[str | os.PathLike[str]] = (),
        binary: str | os.PathLike[str] | None = None,
    ) -> None:
        flags = {
            "listen": "127.0.0.1:0",
            "seed": seed,
            "ticks": ticks,
            "seconds": seconds,
            "wait-for": wait_for,
            "deadline": "none" if deadline_ms is None else deadline_ms,
            "pace": "max" if pace is None else pace,
            "out": None if out is None else os.fspath(out),
        }
        command = [find_binary(binary), "serve", "--tethered", "--json", "--quiet"]
        command += [f"--{flag}={value}" for flag, value in flags.items() if value is not None]
        command += [f"--set={key}={_toml(value)}" for key, value in (settings or {}).items()]
        command += [os.fspath(argument) for argument in arguments]
        if not any(word.partition("=")[0] in ("--out", "--keep-mb", "--no-record") for word in command):
            command.append("--no-record")
        command += ["--", os.fspath(scenario)]

        # A file, because a pipe that nobody reads would in time block the server.
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._summary: dict[str, Any] | None = None
        self._process = _spawn(command, self._log)
        self._finalizer = weakref.finalize(self, _stop, self._process, self._log, os.getpid())
        try:
            self.address = self._read_line()["listening"]
        except BaseException:
            self.close()
            raise

    def wait(self, timeout: float | None = None) -> dict[str, Any]:
        """Waits for the run to end, and returns the last line of `ecotone serve --json`, with `populations` and so on.

        Raises:
            TimeoutError: If the run goes on for more than `timeout` real seconds.
        """
        if self._summary is None:
            if not self._finalizer.alive:
                raise LocalWorldError("this world was closed before its summary was read")
            try:
                self._process.wait(timeout)
            except subprocess.TimeoutExpired:
                raise TimeoutError(f"the world is still running after {timeout} s") from None
            self._summary = self._read_line()
        return self._summary

    def stop(self) -> dict[str, Any]:
        """Ends the run now, and returns what `wait` does."""
        assert self._process.stdin
        self._process.stdin.close()
        return self.wait()

    def close(self) -> None:
        """Ends the server, if it still runs."""
        self._finalizer()

    def __enter__(self) -> LocalWorld:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError("a LocalWorld belongs to the process that started it: pass its `address` instead")

    def _read_line(self) -> dict[str, Any]:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            status = self._process.wait()
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - 8192, 0))
            words = self._log.read().decode(errors="replace").strip().removeprefix("error: ")
            raise LocalWorldError(words or f"the world server ended with status {status}, and gave no reason")
        try:
            return dict(json.loads(line))
        except (ValueError, TypeError):
            raise LocalWorldError(f"this is not the `ecotone` program: it printed {line!r:.80}") from None


def find_binary(binary: str | os.PathLike[str] | None) -> str:
    wanted = os.fspath(binary or os.environ.get("ECOTONE_BIN") or "ecotone")
    if found := shutil.which(wanted):
        return found
    raise LocalWorldError(
        f"cannot find the program `{wanted}`: install it with `cargo install --locked --path cli` in Ecotone's "
        "repository, and put it on the PATH or name it in ECOTONE_BIN"
    )


def _spawn(command: list[str], log: IO[bytes]) -> subprocess.Popen[bytes]:
    with _tethers_lock:
        try:
            # In a session of its own it does not hear Ctrl-C, and so is still there for a client to take leave of.
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, start_new_session=True
            )
        except OSError as error:
            log.close()
            raise LocalWorldError(f"cannot run {command[0]}: {error.strerror}") from None
        assert process.stdin
        _tethers.add(process.stdin)
    return process


def _stop(process: subprocess.Popen[bytes], log: IO[bytes], owner: int) -> None:
    if os.getpid() != owner:
        return
    assert process.stdin
    with process, log:
        process.stdin.close()
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    if isinstance(value, str | bool | os.PathLike):
        return json.dumps(value, ensure_ascii=False, default=os.fspath)
    return str(value)
