"""A private copy of deploy/, with secrets of its own."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT
from harness.processes import Machine


@dataclass(frozen=True)
class Deployment:
    folder: Path

    @staticmethod
    def make(machine: Machine) -> "Deployment":
        """The certificate is good for `machine`'s address too."""
        folder = machine.folder / "deploy"
        shutil.copytree(ROOT / "deploy", folder, ignore=shutil.ignore_patterns("secrets"))
        machine.run(folder / "make-secrets", machine.address)
        return Deployment(folder)

    def secret(self, name: str) -> Path:
        return self.folder / "secrets" / name

    def token(self, role: str) -> str:
        return read_variables(self.secret(f"{role}.env"))["ECOTONE_TOKEN"]


def read_variables(path: Path) -> dict[str, str]:
    return dict(line.split("=", 1) for line in path.read_text().splitlines())
