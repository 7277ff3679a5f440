"""What is built: avatars, walls and spawners. Each stands on y = 0 and faces +z."""

import math
from itertools import pairwise

from kit import Material, Model, Point, add

RUBBER = Material("rubber", 0x2A2B2E)
DARK = Material("dark metal", 0x43474D)
STEEL = Material("steel", 0xAEB4BA)
WHITE = Material("white", 0xECEEEF)
GLASS = Material("glass", 0x7FB2CC)
LAMP = Material("lamp", 0xFFF3C0)
AMBER = Material("amber", 0xF59A1E)
VISOR = Material("visor", 0x16222E)
SCREEN = Material("screen", 0xF4F6EE)


def wheel(model: Model, centre: Point, width: float, rim: Material, sides: int = 12) -> None:
    """It stands on the ground, so its radius is its centre's height."""
    radius = centre[1] / math.cos(math.pi / sides)

    def axle(*shares: float) -> list[Point]:
        return [add(centre, (share * width, 0, 0)) for share in shares]

    model.tube(RUBBER, axle(-0.5, -0.3, 0.3, 0.5), [radius * share for share in (0.86, 1, 1, 0.86)], sides)
    outwards = math.copysign(1, centre[0])
    model.tube(rim, axle(0.4 * outwards, 0.54 * outwards), [radius * 0.6, radius * 0.52], sides)
    model.tube(DARK, axle(0.5 * outwards, 0.6 * outwards), [radius * 0.18, radius * 0.14], 5)


def screen(model: Model, centre: Point, width: float, height: float, facing: int) -> None:
    """It looks along z, forwards or backwards."""
    corners = [add(centre, (x * width / 2, y * height / 2, 0)) for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)]]
    model.face(SCREEN, corners, add(centre, (0, 0, -facing)))


def tractor() -> Model:
    model, paint, rim = Model(), Material("paint", 0xC8352B), Material("rim", 0xF0CF4A)
    model.box(DARK, (0, 0.85, 0), (0.8, 0.55, 4.7))
    model.prism(paint, -0.55, 0.55, [(0.1, 1.1), (2.4, 1.1), (2.4, 1.6), (2.15, 1.8), (0.1, 1.92)])
    model.box(RUBBER, (0, 1.33, 2.41), (0.56, 0.42, 0.04))
    model.box(DARK, (0, 0.8, 2.5), (1.0, 0.4, 0.4))
    model.box(paint, (0, 1.4, -0.85), (1.4, 0.75, 1.9))
    model.box(GLASS, (0, 2.28, -0.85), (1.36, 1.02, 1.8), top=(0.92, 0.84))
    model.box(paint, (0, 2.86, -0.85), (1.55, 0.18, 1.85), top=(0.85, 0.88))
    model.tube(AMBER, [(-0.5, 2.9, -1.45), (-0.5, 3.02, -1.45)], [0.08, 0.07])
    model.tube(DARK, [(0.42, 1.8, 0.5), (0.42, 2.45, 0.5), (0.42, 2.9, 0.45)], [0.09, 0.06, 0.05], 5)
    model.box(DARK, (0, 0.65, -2.5), (0.25, 0.12, 0.4))
    model.tube(DARK, [(-0.9, 0.6, 1.6), (0.9, 0.6, 1.6)], [0.1, 0.1], 4, capped=False)
    for side in (-1, 1):
        wheel(model, (side * 0.87, 0.95, -1.35), 0.56, rim)
        wheel(model, (side * 0.88, 0.6, 1.6), 0.42, rim, 10)
        model.prism(paint, side * 0.6, side * 1.2, [(-2.15, 1.8), (-1.8, 2.03), (-0.9, 2.03), (-0.55, 1.8)])
        model.box(LAMP, (side * 0.42, 1.45, 2.41), (0.18, 0.16, 0.05))
        model.box(RUBBER, (side * 0.55, 1.45, 1.4), (0.03, 0.26, 1.1))
        for way in (-1, 1):
            pillar: list[Point] = [(side * 0.68, 1.77, -0.85 + way * 0.9), (side * 0.63, 2.8, -0.85 + way * 0.76)]
            model.tube(RUBBER, pillar, [0.07, 0.06], 4, capped=False)
    screen(model, (0, 0.8, 2.71), 0.9, 0.32, 1)
    screen(model, (0, 1.42, -1.81), 0.9, 0.32, -1)
    return model


def robot() -> Model:
    model, paint = Model(), Material("paint", 0x2F7FD0)
    model.box(DARK, (0, 0.3, 0), (0.6, 0.26, 0.85), top=(0.9, 0.8))
    model.tube(STEEL, [(0, 0.4, 0), (0, 1.4, 0)], [0.17, 0.08], capped=False)
    model.box(paint, (0, 0.95, 0), (0.52, 0.66, 0.42), top=(1.3, 1))
    model.box(WHITE, (0, 1.53, 0), (0.5, 0.34, 0.4), top=(0.88, 0.88))
    model.box(VISOR, (0, 1.55, 0.18), (0.38, 0.15, 0.06))
    model.tube(AMBER, [(0, 1.69, 0), (0, 1.73, 0)], [0.07, 0.05])
    for side in (-1, 1):
        for z in (-0.26, 0.26):
            wheel(model, (side * 0.37, 0.2, z), 0.16, STEEL, 8)
        model.box(Material("eye", 0x6FF0FF), (side * 0.09, 1.55, 0.21), (0.07, 0.07, 0.02))
        model.lump(WHITE, (side * 0.4, 1.18, 0), (0.12, 0.12, 0.12))
        arm: list[Point] = [(side * 0.42, 1.15, 0), (side * 0.46, 0.86, 0), (side * 0.44, 0.72, 0.24)]
        model.tube(STEEL, arm, [0.055, 0.05, 0.045], 5, capped=False)
        model.lump(paint, arm[-1], (0.08, 0.08, 0.09))
    screen(model, (0, 1.02, 0.215), 0.46, 0.3, 1)
    return model


def capsule() -> Model:
    model = Model()
    profile = [(0, 0), (0.06, 0.22), (0.22, 0.39), (0.45, 0.45), (1.27, 0.45), (1.5, 0.39), (1.66, 0.22), (1.72, 0)]
    model.tube(Material("paint", 0xDADDE0), [(0, y, 0) for y, _ in profile], [radius for _, radius in profile], 12)
    model.lump(VISOR, (0, 1.3, 0.27), (0.33, 0.15, 0.23), fine=True)
    return model


def turtlebot() -> Model:
    model, paint = Model(), Material("paint", 0x3B4048)
    model.tube(paint, [(0, 0.08, 0), (0, 0.3, 0), (0, 0.38, 0)], [0.7, 0.72, 0.62], 12)
    for y in (0.72, 1.05, 1.36):
        model.tube(paint, [(0, y, 0), (0, y + 0.05, 0)], [0.64, 0.64], 12)
    for side in (-1, 1):
        wheel(model, (side * 0.72, 0.24, 0), 0.14, STEEL, 10)
        for z in (-0.36, 0.36):
            model.tube(STEEL, [(side * 0.36, 0.36, z), (side * 0.36, 1.37, z)], [0.035, 0.035], 4, capped=False)
        model.box(GLASS, (side * 0.14, 1.58, 0.3), (0.08, 0.08, 0.02))
    model.box(Material("board", 0x2E8B57), (0, 0.84, 0), (0.5, 0.14, 0.4))
    model.box(STEEL, (0, 1.46, 0.22), (0.1, 0.12, 0.08))
    model.box(VISOR, (0, 1.58, 0.22), (0.55, 0.15, 0.16))
    model.tube(AMBER, [(0, 1.4, -0.2), (0, 1.52, -0.2)], [0.17, 0.15], 8)
    return model


def warthog() -> Model:
    model, paint = Model(), Material("paint", 0xF2B81C)
    hull = [(-1.5, 0.75), (-1.2, 0.45), (1.2, 0.45), (1.5, 0.75), (1.25, 1.2), (-1.35, 1.2)]
    model.prism(DARK, -0.6, 0.6, hull)
    model.box(paint, (0, 1.26, -0.1), (1.1, 0.12, 2.2), top=(0.9, 0.95))
    model.tube(STEEL, [(0, 1.3, 0.6), (0, 1.52, 0.6)], [0.06, 0.06], 5)
    model.box(VISOR, (0, 1.58, 0.6), (0.5, 0.16, 0.2))
    for side in (-1, 1):
        for z in (-0.85, 0.85):
            wheel(model, (side * 0.93, 0.55, z), 0.52, STEEL, 10)
        model.prism(paint, side * 0.6, side * 1.25, [(-1.5, 1.05), (-1.15, 1.27), (1.15, 1.27), (1.5, 1.05)])
        model.box(LAMP, (side * 0.38, 0.92, 1.41), (0.22, 0.12, 0.1))
    return model


def sign() -> Model:
    model = Model()
    model.tube(DARK, [(0, 0, 0), (0, 0.08, 0)], [0.35, 0.28], 8)
    model.tube(STEEL, [(0, 0, 0), (0, 1.3, 0)], [0.06, 0.06], capped=False)
    model.box(Material("paint", 0x3A4A5C), (0, 1.95, 0), (2.16, 1.36, 0.12))
    for facing in (-1, 1):
        screen(model, (0, 1.95, facing * 0.075), 2.0, 1.2, facing)
    return model


def wall() -> Model:
    """Courses of stone, 16 by 1 by 2.5 in all."""
    model = Model(3)
    stones = [Material(f"stone {n}", colour) for n, colour in enumerate((0xB8AE9C, 0xA9A090, 0xC4B9A4, 0x9F9788))]
    model.box(Material("mortar", 0x6F695F), (0, 1.15, 0), (15.8, 2.3, 0.8))
    for course in range(4):
        joints = [-8.0, *(x + course % 2 * 0.8 - 7.2 + model.spread(0.2) for x in (1.7 * n for n in range(9))), 8.0]
        for left, right in pairwise(joints):
            centre = ((left + right) / 2, 0.285 + 0.575 * course, 0)
            model.box(model.random.choice(stones), centre, (right - left - 0.05, 0.53, 0.88))
    model.box(Material("coping", 0xD0C7B4), (0, 2.4, 0), (16, 0.2, 1), top=(0.995, 0.8))
    return model


def spawner() -> Model:
    """A pad with an arrow that points north."""
    model, mark = Model(), Material("mark", 0xF2C230)
    model.tube(mark, [(0, -0.05, 0), (0, 0.03, 0)], [1.25, 1.2], 16)
    model.tube(Material("concrete", 0x8B8F92), [(0, 0.02, 0), (0, 0.045, 0)], [1.08, 1.05], 16)
    model.face(mark, [(0, 0.06, -0.2), (-0.5, 0.06, -0.5), (0, 0.06, 0.7), (0.5, 0.06, -0.5)])
    return model
