"""One run of a sweep, on whichever node Ray has chosen."""

import io
import pickle
import re
import tempfile
import traceback
import zipfile
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from .._errors import EcotoneError, ProgramError, UnreachableError
from .._host import Host
from .._mind import Mind
from .._program import Program
from .._rerun import play_run
from ._store import Job, Result

# The exit status of a program that cannot do this sweep's jobs.
UNFIT = 2


@dataclass(frozen=True)
class Lost:
    """A run that ended with no result, and may yet succeed."""

    cause: str


def pack_folder(folder: Path) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for path in folder.rglob("*"):
            archive.write(path, path.relative_to(folder))
    return packed.getvalue()


def do_run_with_minds(job: Job, threads: int, scenario: bytes, **pickled: bytes) -> Result | Lost:
    """Ray fetches only what is an argument of its own, so each mind is one, named as in the plan."""
    minds = {key.removeprefix("python:"): _unpickle(key, mind) for key, mind in pickled.items()}
    return do_run(job, threads, scenario, minds)


def do_run(job: Job, threads: int, scenario: bytes, minds: Mapping[str, Mind]) -> Result | Lost:
    """Raises only if this node can do no such run at all."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, job["scenario"])
        with zipfile.ZipFile(io.BytesIO(scenario)) as archive:
            archive.extractall(folder)
        with closing(Program(["sweep-job", f"--threads={threads}", "--json", "--quiet", str(folder)])) as program:
            program.write(job)
            try:
                return _await_result(program, job, minds)
            except ProgramError as error:
                if program.process.returncode in (None, UNFIT):
                    raise
                return Lost(str(error))


def _unpickle(name: str, pickled: bytes) -> Mind:
    try:
        mind: Mind = pickle.loads(pickled)
    except ImportError as error:
        raise EcotoneError(
            f"the mind {name} does not load there ({error}): install that on every node, or send your own modules "
            'along with ray.init(runtime_env={"working_dir": "."})'
        ) from None
    return mind


def _await_result(program: Program, job: Job, minds: Mapping[str, Mind]) -> Result | Lost:
    line = program.read()
    if "listening" not in line:
        return line
    try:
        play_run(line, minds)
    except (Exception, SystemExit) as error:
        if isinstance(error, UnreachableError) and not _frames_of_mind(error):
            # If the program has failed, it says why.
            program.close_stdin()
            line = program.read()
            return line if "error" in line else Lost("the link to the world was lost")
        return {"run_id": job["run_id"], "error": _describe(error)}
    return program.read()


def _describe(error: BaseException) -> str:
    """One line with no path or address, so that it is the same on every node."""
    text = " ".join(f"{type(error).__name__}: {error}".removesuffix(": ").split())[:500]
    package = Path(__file__).parents[1]
    if frames := [frame for frame in _frames_of_mind(error) if not Path(frame.filename).is_relative_to(package)]:
        text += f" (in {frames[-1].name}, {Path(frames[-1].filename).name}:{frames[-1].lineno})"
    # The last note names the agent and the tick.
    return re.sub(r" at 0x[0-9a-f]+", "", ": ".join([*getattr(error, "__notes__", [])[-1:], text]))


def _frames_of_mind(error: BaseException) -> list[traceback.FrameSummary]:
    frames = traceback.extract_tb(error.__traceback__)
    calls = [place for place, frame in enumerate(frames) if frame.filename == Host.decide.__code__.co_filename]
    return frames[calls[0] :] if calls else []
