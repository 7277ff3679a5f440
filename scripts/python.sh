# shellcheck shell=bash
# Sourced from the repository's root. Installs the Python package, its peers and the linters under target/, and sets
# ECOTONE_PYTHON.

export ECOTONE_PYTHON=$PWD/target/python/bin/python
[[ -x $ECOTONE_PYTHON ]] || python3 -m venv target/python
export PIP_DISABLE_PIP_VERSION_CHECK=1
"$ECOTONE_PYTHON" -m pip install --quiet --requirement benchmarks/python/requirements.txt --requirement python/requirements.txt
# Every time, because this is what generates the messages from the .proto files.
"$ECOTONE_PYTHON" -m pip install --quiet --no-build-isolation --editable python
