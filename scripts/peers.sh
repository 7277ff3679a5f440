# shellcheck shell=bash
# Sourced from the repository's root. Installs Mesa and lbforaging under target/, and sets PEERS_PYTHON. They have an
# environment of their own because Mesa needs a newer Python than the package does.

python_for_peers() {
    local candidate
    for candidate in python3 python3.{12..19} "${PYENV_ROOT:-$HOME/.pyenv}"/versions/*/bin/python3; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2> /dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "Mesa 3.5.4 needs Python 3.12 or later, and there is none on the PATH or under pyenv. Install one." >&2
    return 1
}

export PEERS_PYTHON=$PWD/target/peers/bin/python
if [[ ! -x $PEERS_PYTHON ]]; then
    peers_base=$(python_for_peers) || return
    "$peers_base" -m venv target/peers || return
fi
"$PEERS_PYTHON" -m pip install --quiet --disable-pip-version-check mesa==3.5.4 networkx==3.7 lbforaging==2.0.0
