"""Runs the real programs for the whole-system tests."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ECOTONE = Path(os.environ.get("ECOTONE_BIN", ROOT / "target/debug/ecotone")).resolve()
IS_FULL = os.environ.get("ECOTONE_FULL") == "1"

needs_grpcurl = pytest.mark.skipif(not shutil.which("grpcurl"), reason="needs grpcurl")
