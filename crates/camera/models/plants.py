"""What grows: the map's trees and vines, and the terrain's own trees, plants and burrows."""

import math
from collections.abc import Sequence

from kit import Material, Model, Point, add, cross, unit

BARK = Material("bark", 0x755238)
POST = Material("post", 0xA98C64)
WIRE = Material("wire", 0x8C9296)
EARTH = Material("earth", 0x80603F)


def greens(name: str, *colours: int, two_sided: bool = False) -> list[Material]:
    return [Material(f"{name} {number}", colour, two_sided) for number, colour in enumerate(colours)]


CITRUS = greens("crown", 0x3A8038, 0x40883B, 0x367935)
CITRUS_LEAVES = greens("leaf", 0x4F9A3E, 0x5FA845, 0x2F7233, two_sided=True)
OAK = greens("crown", 0x5A9C42, 0x62A446, 0x549540)
VINE_LEAVES = greens("leaf", 0x4E9436, 0x68A93E, 0x3E8232, two_sided=True)
YOUNG_LEAVES = greens("leaf", 0x8CC450, 0x7AB848, two_sided=True)

# Those of "Tree Fruit Variant" in the catalogue.
FRUITS: list[Point] = [(-0.87, 3.355, -0.9), (-0.57, 2.1, -0.26), (2.57, 3.47, -1.75), (-0.46, 4.545, 0.56)]
POINTED = [(0.0, 0.0), (0.25, 0.42), (0.0, 1.0), (-0.25, 0.42)]
LOBED = [(0.0, 0.08), (0.5, 0.0), (0.46, 0.62), (0.0, 1.0), (-0.46, 0.62), (-0.5, 0.0)]


def leaf(
    model: Model,
    shades: Sequence[Material],
    stalk: Point,
    along: Point,
    facing: Point,
    size: float,
    outline: Sequence[tuple[float, float]] = POINTED,
) -> None:
    along = unit(along)
    across = unit(cross(along, facing))
    # It is folded along its rib, so that its halves catch the light differently.
    up = cross(across, along)
    corners = [add(add(add(stalk, across, x * size), along, y * size), up, abs(x) * size * 0.35) for x, y in outline]
    model.face(model.random.choice(shades), corners)


def fruit_tree() -> Model:
    """The crown is above the fruits, and the trunk bends round them, so that they can be seen from both lanes."""
    model = Model(4)
    trunk: list[Point] = [(0, -0.2, 0), (0, 0.5, 0.06), (0.05, 2.0, 0.36), (0.1, 3.3, 0.14), (0.1, 5.4, -0.2)]
    model.tube(BARK, trunk, [0.42, 0.27, 0.22, 0.2, 0.15], 7, capped=False)
    boughs: list[list[Point]] = [
        [(0.05, 2.5, 0.25), (-0.35, 2.72, -0.05), (-0.62, 2.7, -0.3)],
        [(0.1, 3.4, 0.1), (-0.5, 3.95, -0.6), (-0.9, 4.0, -0.95), (-1.4, 5.1, -1.1)],
        [(0.1, 3.2, 0.1), (1.3, 4.0, -0.9), (2.5, 4.3, -1.7)],
        [(0.1, 3.7, 0.05), (0.9, 4.5, -0.05), (1.3, 5.4, 0.7)],
    ]
    for bough in boughs:
        model.tube(BARK, bough, [0.1 - 0.02 * n for n in range(len(bough))], 4, capped=False)
    for x, y, z in FRUITS:
        model.tube(BARK, [(x, y + 0.3, z), (x - 0.02, y + 0.8 if y > 3.4 else y + 0.62, z)], [0.025, 0.035], 3, False)
        for turn in (0.4, 2.3, 4.4):
            along = (math.cos(turn), 0.3, math.sin(turn))
            leaf(model, CITRUS_LEAVES, (x, y + 0.5, z), along, (0.6, 1, 0), 0.5)
    model.lump(CITRUS, (0, 6.35, -0.1), (2.0, 1.4, 1.8), 0.08, fine=True)
    tufts: list[tuple[Point, float]] = [
        ((-1.6, 5.55, -0.9), 1.15),
        ((-1.4, 5.8, 1.0), 1.1),
        ((1.45, 5.7, 0.85), 1.2),
        ((1.5, 5.5, -1.15), 1.2),
        ((2.35, 4.75, -1.65), 0.8),
    ]
    for centre, radius in tufts:
        model.lump(CITRUS, centre, (radius, radius * 0.8, radius), 0.1)
        for _ in range(9):
            x, y, z = model.direction()
            stalk = add(centre, (x, y * 0.8, z), radius * 0.8)
            leaf(model, CITRUS_LEAVES, stalk, add((x, y - 0.2, z), model.direction(), 0.5), (0.1, 1, 0), 0.55)
    return model


def tree() -> Model:
    model = Model(2)
    trunk: list[Point] = [(0, -0.2, 0), (0, 0.6, 0), (0.1, 2.6, 0.05), (0, 5.0, 0)]
    model.tube(BARK, trunk, [0.55, 0.36, 0.3, 0.2], 7, capped=False)
    model.lump(OAK, (0, 6.3, 0), (2.1, 2.2, 2.1), 0.09, fine=True)
    for n in range(5):
        turn = n * math.tau / 5 + 0.3
        centre = (1.45 * math.cos(turn), 4.7 + model.spread(0.4), 1.45 * math.sin(turn))
        model.tube(BARK, [(0.08, 2.5 + 0.15 * n, 0.04), centre], [0.15, 0.07], 4, capped=False)
        model.lump(OAK, centre, (1.3, 1.1, 1.3), 0.1)
    return model


def vine(stage: int) -> Model:
    """Along a trellis that runs north. Stage 0 is bare wood, grapes set at 4, and they are ripe at 7."""
    model = Model(10 + stage)
    arm = 1.6
    for z in (-1.9, 1.9):
        model.tube(POST, [(0, -0.1, z), (0, 2.5, z)], [0.075, 0.065], 4)
    for y in (arm, 2.3):
        model.tube(WIRE, [(0, y, -1.9), (0, y, 1.9)], [0.01, 0.01], 3, capped=False)
    model.tube(EARTH, [(0, -0.02, 0), (0, 0.12, 0)], [0.55, 0.15], 7)
    stock: list[Point] = [(0, 0, 0), (0.04, 0.5, 0.09), (-0.04, 1.0, -0.07), (0, arm, 0)]
    model.tube(BARK, stock, [0.12, 0.085, 0.08, 0.07], 5, capped=False)
    for way in (-1, 1):
        cordon: list[Point] = [(0, arm - 0.12, 0), (0.02, arm + 0.04, way * 0.6), (0, arm, way * 1.65)]
        model.tube(BARK, cordon, [0.06, 0.05, 0.03], 4, capped=False)
    height = [0.16, 0.25, 0.42, 0.62, 0.8, 0.88, 0.92, 0.92][stage]
    shoot = BARK if stage in (0, 7) else Material("shoot", 0x7FA043)
    for n in range(8):
        foot = (0, arm, -1.5 + n * 3 / 7)
        tip = add(foot, (model.spread(0.1), 1, model.spread(0.2)), height)
        model.tube(shoot, [foot, tip], [0.025, 0.008], 3, capped=False)
    shades = YOUNG_LEAVES if stage < 3 else VINE_LEAVES
    if stage == 7:
        shades = [*VINE_LEAVES, Material("autumn leaf", 0xB5AE3C, two_sided=True)]
    if stage >= 4:
        for z in (-1.05, 0, 1.05):
            model.lump(Material("inner leaves", 0x2F6A2C), (0, arm + 0.46, z), (0.16, 0.42, 0.75), 0.1)
    count, size = [0, 16, 28, 46, 60, 70, 76, 76][stage], [0, 0.15, 0.23, 0.3, 0.34, 0.36, 0.37, 0.37][stage]
    for n in range(count):
        side = (-1) ** n
        up = arm + height * (0.35 + 0.7 * (n * 0.618 % 1))
        stalk = (side * height * model.random.uniform(0.08, 0.3), up, -1.65 + 3.3 * (n + 0.5) / count)
        leaf(model, shades, stalk, (side * 0.45, -0.7, model.spread(0.9)), (side, 0.4, 0), size, LOBED)
    if stage >= 4:
        colour, size = [(0xB4D06A, 0.6), (0x9FC453, 0.85), (0x9A5A78, 1.0), (0x4E3274, 1.1)][stage - 4]
        for n, z in enumerate((-1.3, -0.75, -0.2, 0.2, 0.8, 1.3)):
            bunch(model, Material("grapes", colour), ((-1) ** n * 0.2, arm + 0.2, z), size)
    return model


def bunch(model: Model, grapes: Material, top: Point, size: float) -> None:
    for n, (down, out) in enumerate([(0.07, 0.065)] * 3 + [(0.18, 0.05)] * 2 + [(0.28, 0.015), (0.37, 0)]):
        centre = add(top, (out * math.cos(n * 2.2), -down, out * math.sin(n * 2.2)), size)
        radius = (0.095 - 0.006 * n) * size
        model.tube(grapes, [add(centre, (0, y, 0), radius) for y in (-1, 0, 1)], [0, radius, 0], 4, capped=False)


def broadleaf() -> Model:
    model = Model(1)
    model.tube(BARK, [(0, -0.3, 0), (0, 1, 0)], [0.14, 0.08], 5, capped=False)
    model.lump(OAK, (0, 1.55, 0), (0.85, 0.8, 0.85), 0.08)
    model.lump(OAK, (0.42, 1.12, 0.2), (0.52, 0.45, 0.52), 0.08)
    return model


def conifer() -> Model:
    model = Model()
    model.tube(BARK, [(0, -0.3, 0), (0, 0.6, 0)], [0.14, 0.1], 5, capped=False)
    tiers = [(0.45, 1.7, 0.72), (1.05, 2.15, 0.55), (1.65, 2.6, 0.37)]
    for needles, (low, high, radius) in zip(greens("needles", 0x2F7549, 0x378150, 0x418E57), tiers, strict=True):
        model.tube(needles, [(0, low, 0), (0, high, 0)], [radius, 0], 6)
    return model


def burrow() -> Model:
    model = Model()
    model.tube(Material("mound", 0xA67F55), [(0, -0.15, 0), (0, 0.18, 0)], [0.75, 0.36], 7)
    model.tube(Material("hole", 0x1D130D), [(0, 0.17, 0), (0, 0.19, 0)], [0.3, 0.26], 7)
    return model


def plant() -> Model:
    def around(turns: float, radius: float, y: float) -> Point:
        return (math.sin(turns * math.tau) * radius, y, math.cos(turns * math.tau) * radius)

    model = Model()
    shades = greens("blade", 0x62B048, 0x8FD05A, two_sided=True)
    for blade in range(5):
        turns = blade / 5
        tip = around(turns, 0.24, 0.26 + blade % 2 * 0.1)
        model.face(shades[blade % 2], [around(turns - 0.13, 0.08, -0.03), around(turns + 0.13, 0.08, -0.03), tip])
    return model
