"""Runs AgentSpeak files on PyPI's `agentspeak`, one agent for each, named after its file.

What the agents print goes to standard output. The seconds that it took to read and run them, without starting Python,
go to standard error.
"""

import sys
import time
from pathlib import Path

import agentspeak.runtime
import agentspeak.stdlib


def main() -> None:
    """Runs the files that the command line names."""
    started = time.perf_counter()
    environment = agentspeak.runtime.Environment()
    for path in map(Path, sys.argv[1:]):
        with path.open(encoding="utf-8") as source:
            environment.build_agent(source, agentspeak.stdlib.actions, name=path.stem)
    environment.run()
    print(time.perf_counter() - started, file=sys.stderr)


if __name__ == "__main__":
    main()
