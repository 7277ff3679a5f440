"""What Windows does differently, as far as another system can show it."""

import errno
import io
import subprocess
import sys
from contextlib import closing

import pytest
from support import CALM, PATIENCE, python

from ecotone import _program

# As on Windows, `interrupt_main` notes a Ctrl-C without waking the thread that has to handle it.
INTERRUPTED = f"""if True:
    import _thread, ecotone, threading
    world = ecotone.LocalWorld(settings={CALM!r}, wait_for=2)
    try:
        threading.Timer(0.5, _thread.interrupt_main).start()
        WAIT
    except KeyboardInterrupt:
        print("interrupted")
    print(world.stop()["ticks"])
"""


@pytest.mark.parametrize(
    ("wait", "words"),
    [
        ("print(ecotone.play(print, server=world).state_hash)", "None"),
        ("world.wait()", "interrupted"),
        ("world._program.read()", "interrupted"),
        ("ecotone.avatars.connect(world).wait(1)", "interrupted"),
    ],
    ids=["play", "world", "line", "avatars"],
)
def test_a_ctrl_c_that_wakes_nothing_ends_a_wait(wait, words):
    with python("-c", INTERRUPTED.replace("WAIT", wait)) as process:
        assert process.communicate(timeout=PATIENCE) == (f"{words}\n0\n", "")


def test_a_program_gets_a_process_group_that_does_not_hear_ctrl_c(monkeypatch):
    options, start = {}, subprocess.Popen

    def start_as_on_windows(*words, creationflags, **others):
        options.update(others, creationflags=creationflags)
        return start(*words, **others)

    with monkeypatch.context() as windows:
        windows.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)
        windows.setattr(subprocess, "Popen", start_as_on_windows)
        windows.setattr(sys, "platform", "win32")
        process = _program._spawn([sys.executable, "-c", ""], None)
    process.communicate()
    assert options["creationflags"] == 0x200
    assert "start_new_session" not in options


class ClosedPipe(io.RawIOBase):
    def writable(self):
        return True

    def write(self, _):
        raise OSError(errno.EINVAL, "Invalid argument")


def test_a_pipe_that_is_closed_with_einval_lets_the_program_say_why():
    with closing(_program.Program(["check", "no-such-place"])) as program:
        program.process.stdin.close()
        program._input = program.process.stdin = io.BufferedWriter(ClosedPipe())
        program.write({"run_id": "one"})
        program.close_stdin()
        with pytest.raises(_program.ProgramError, match="no-such-place"):
            program.read()
