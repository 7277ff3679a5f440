#!/usr/bin/env bash
# Usage: benchmarks/soak.sh [TICKS]. Prints the table of docs/performance.md, and fails if memory grows.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --quiet --release --locked
python3 benchmarks/python/soak.py target/release/ecotone "$@"
