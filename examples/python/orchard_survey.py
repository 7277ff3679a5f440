"""Drives a tractor down each lane of `orchard`, photographs the fruit, and writes a labelled data set.

python orchard_survey.py fruit                          # in a world of its own
python orchard_survey.py fruit --server 127.0.0.1:7420  # or in `ecotone demo orchard`, to watch it

Each crop goes in the folder of its label, as in fruit/canker/tree-12-fruit-1.png, and has a row in fruit/labels.csv.
Many fruits show the same texture, so split the set by that column to keep a test honest. It needs Pillow.
"""

import argparse
import csv
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import ecotone
from ecotone import Vector, avatars

# Each lane runs north from a spawner, and has a tree on either side at every 3.
LANES = [f"Spawner {number}" for number in range(1, 7)]
TO_NEXT_TREE = Vector(0, 0, 3)
EAST = 90
WEST = 270
CROP_SIDE = 64


def photograph_lane(fleet: avatars.Fleet, spawner: str, trees: int) -> Iterator[avatars.Picture]:
    tractor = fleet.create(f"surveyor of {spawner}", "Tractor", at=spawner)
    tractor.paint(0.1, 0.4, 0.9)
    tractor.camera.adjust(field_of_view=45, size=(480, 480))
    for tree in range(1, trees + 1):
        if tractor.move_to(fleet.spawners[spawner] + TO_NEXT_TREE * tree) == "arrived":
            for side in (EAST, WEST):
                tractor.camera.adjust(world_rotation=(-3, side, 0))
                yield tractor.camera.picture(ids=True)
    tractor.remove()


def clear_fruit(picture: avatars.Picture) -> Iterator[avatars.Thing]:
    """Those that are large, and hidden by neither leaves nor the picture's edge. A disc fills 79% of its square."""
    for thing in picture.things:
        left, top, right, bottom = thing.box
        side = max(right - left, bottom - top)
        if thing.kind == "fruit" and side >= 40 and thing.pixels > 0.7 * side**2:
            yield thing


def survey(fleet: avatars.Fleet, folder: Path, trees: int) -> Counter[str]:
    """Saves one crop of each fruit, and counts them by label."""
    rows: dict[str, tuple[str, str, int]] = {}
    for lane in LANES:
        for picture in photograph_lane(fleet, lane, trees):
            image = picture.image()
            for fruit in clear_fruit(picture):
                if (file := f"{fruit.label}/tree-{fruit.number}-fruit-{fruit.part}.png") not in rows:
                    rows[file] = fruit.label, f"{fruit.label}/{fruit.picture}", picture.tick
                    (folder / fruit.label).mkdir(exist_ok=True)
                    image.crop(fruit.box).resize((CROP_SIDE, CROP_SIDE)).save(folder / file)
    with (folder / "labels.csv").open("w", newline="") as table:
        csv.writer(table).writerows([("file", "label", "texture", "tick"), *((file, *rows[file]) for file in rows)])
    return Counter(label for label, *_ in rows.values())


def main() -> None:
    parser = argparse.ArgumentParser(description="Photographs the orchard's fruit, and sorts it by label.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trees", type=int, default=12, help="how many to visit in each lane")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--seed", type=int, help="draws other fruit, in a world of its own")
    where.add_argument("--server", help="host:port of a running world")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    with avatars.connect(options.server or ecotone.LocalWorld("orchard", seed=options.seed)) as fleet:
        for label, count in sorted(survey(fleet, options.folder, options.trees).items()):
            print(f"{label}: {count}")


if __name__ == "__main__":
    main()
