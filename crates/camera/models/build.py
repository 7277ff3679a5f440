#!/usr/bin/env python3
"""Writes the built-in models as .glb files beside this script. It needs only the standard library.

With --check it writes nothing, and fails if a file is out of date.
"""

import argparse
import sys
from pathlib import Path

import animals
import machines
import plants
from kit import Model


def models() -> dict[str, Model]:
    makers = [
        *(plants.tree, plants.fruit_tree, plants.broadleaf, plants.conifer, plants.burrow, plants.plant),
        *(machines.tractor, machines.robot, machines.capsule, machines.turtlebot, machines.warthog),
        *(machines.sign, machines.wall, machines.spawner),
        *(animals.rabbit, animals.fox, animals.bird, animals.hawk, animals.animal),
    ]
    return {make.__name__: make() for make in makers} | {f"vine_{stage}": plants.vine(stage) for stage in range(8)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    for name, model in models().items():
        path = Path(__file__).with_name(f"{name}.glb")
        if not check:
            path.write_bytes(model.glb())
        elif not path.exists() or path.read_bytes() != model.glb():
            sys.exit(f"{path} is out of date: run {__file__}")


if __name__ == "__main__":
    main()
