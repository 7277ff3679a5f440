"""The `ecotone` program as a child of this process."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Sequence
from contextlib import suppress
from typing import IO, Any

from ._errors import ProgramError

STOP_SECONDS = 10.0
MOST_LOG_BYTES = 8192

# A program stops when its standard input ends, which the kernel sees to however this process dies. A forked child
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


class Program:
    """One command that speaks lines of JSON. It ends with `close`, or at the latest with Python.

    Args:
        arguments: The command's name, and what follows it.
        binary: By default ECOTONE_BIN, or else the one on the PATH.
        shows_log: Lets it write to our standard error. Otherwise that is kept, to explain a failure.
    """

    def __init__(
        self, arguments: Sequence[str], binary: str | os.PathLike[str] | None = None, *, shows_log: bool = False
    ) -> None:
        self._name = f"`ecotone {arguments[0]}`"
        command = [_find(binary), *arguments]
        # A file, because a pipe that nobody reads would in time block the program.
        self._log = None if shows_log else tempfile.TemporaryFile()  # noqa: SIM115
        self.process = _spawn(command, self._log)
        assert self.process.stdin and self.process.stdout
        self._input, self._output = self.process.stdin, self.process.stdout
        self._finalizer = weakref.finalize(self, _stop, self.process, self._log, os.getpid())

    @property
    def is_closed(self) -> bool:
        return not self._finalizer.alive

    def read(self) -> dict[str, Any]:
        """Its next line. Raises `ProgramError`, in its own words, if it has ended instead."""
        if not (line := self._output.readline()):
            raise self.failure()
        try:
            return dict(json.loads(line))
        except (ValueError, TypeError):
            raise ProgramError(f"this is not the `ecotone` program: it printed {line!r:.80}") from None

    def write(self, message: dict[str, Any]) -> None:
        """If the program has ended, the next `read` says why."""
        with suppress(BrokenPipeError):
            self._input.write(json.dumps(message).encode() + b"\n")
            self._input.flush()

    def hang_up(self) -> None:
        """Ends its input, which asks it to stop."""
        _hang_up(self.process)

    def finish(self) -> None:
        """Waits for it to end by itself, and raises `ProgramError` unless it has succeeded."""
        self._output.read()
        if self.process.wait():
            raise self.failure()

    def failure(self) -> ProgramError:
        """Waits for it to end, and says why it has."""
        status, words = self.process.wait(), ""
        if self._log:
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - MOST_LOG_BYTES, 0))
            words = self._log.read().decode(errors="replace").strip()
        if words and status in (1, 2):
            return ProgramError(words.removeprefix("error: "))
        ending = f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"
        return ProgramError(f"{self._name} {ending}" + (words and f": {words}"))

    def close(self) -> None:
        self._finalizer()


def _find(binary: str | os.PathLike[str] | None) -> str:
    wanted = os.fspath(binary or os.environ.get("ECOTONE_BIN") or "ecotone")
    if found := shutil.which(wanted):
        return found
    raise ProgramError(
        f"cannot find the program `{wanted}`: install it with `cargo install --locked --path cli` in Ecotone's "
        "repository, and put it on the PATH or name it in ECOTONE_BIN"
    )


def _spawn(command: list[str], log: IO[bytes] | None) -> subprocess.Popen[bytes]:
    with _tethers_lock:
        try:
            # In a session of its own it does not hear Ctrl-C, and so is still there for a client to take leave of.
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, start_new_session=True
            )
        except OSError as error:
            if log:
                log.close()
            raise ProgramError(f"cannot run {command[0]}: {error.strerror}") from None
        assert process.stdin
        _tethers.add(process.stdin)
    return process


def _hang_up(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    with suppress(BrokenPipeError):
        process.stdin.close()


def _stop(process: subprocess.Popen[bytes], log: IO[bytes] | None, owner: int) -> None:
    if os.getpid() != owner:
        return
    with process:
        _hang_up(process)
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
    if log:
        log.close()
