"""Every way of installing gives a package that works, with no protoc on the machine."""

import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest
from support import CALM, ROOT, full

PROGRAM = f"""if True:
    import ecotone
    with ecotone.LocalWorld(settings={CALM!r}, ticks=1) as world:
        print(ecotone.__file__, ecotone.play(lambda me: ecotone.act.rest(), server=world).decisions)
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), text=True, capture_output=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def checkout(tmp_path):
    """A copy, since a build writes into the tree that other tests are importing from."""
    generated = shutil.ignore_patterns("_proto", "__pycache__", ".*_cache")
    for folder in ("python", "proto/proto"):
        shutil.copytree(ROOT / folder, tmp_path / "checkout" / folder, ignore=generated)
    return tmp_path / "checkout"


def test_a_wheel_built_from_the_sdist_is_typed_and_works(checkout, tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, checkout / "python")
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        assert not [name for name in sdist.getnames() if "_pb2" in name]
    with zipfile.ZipFile(next(tmp_path.glob("*-py3-none-any.whl"))) as wheel:
        assert {"ecotone/py.typed", "ecotone/_proto/agent_pb2.pyi"} <= set(wheel.namelist())
        wheel.extractall(tmp_path / "site")
    assert run(sys.executable, "-c", PROGRAM, cwd=tmp_path / "site") == f"{tmp_path}/site/ecotone/__init__.py 8\n"


@full
@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the oldest NumPy has no wheel")
def test_pip_installs_from_a_git_url_beside_the_oldest_dependencies_allowed(checkout, tmp_path):
    git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], ["commit", "--message", "Test"]):
        run(*git, *command)
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    python, oldest = tmp_path / "venv/bin/python", ["grpcio==1.62.*", "numpy==1.24.*", "protobuf==4.25.*"]
    run(python, "-m", "pip", "install", f"git+{checkout.as_uri()}#subdirectory=python", *oldest)
    location, decisions = run(python, "-c", PROGRAM, cwd=tmp_path).split()
    assert location.startswith(str(tmp_path / "venv"))
    assert decisions == "8"
