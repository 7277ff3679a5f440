"""Runs the real programs for the whole-system tests."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ECOTONE = Path(os.environ.get("ECOTONE_BIN", ROOT / "target/debug/ecotone")).resolve()
