"""Animals, each about 1 long and facing +z. The material `paint` takes the colour of the coat."""

from kit import Material, Model, Point

COAT = Material("paint", 0xA08C78)
FEATHERS = Material("paint", 0xA08C78, two_sided=True)
CREAM = Material("cream", 0xFFF8EC)
BLACK = Material("black", 0x241C1A)
PINK = Material("pink", 0xEB9F9F)
HORN = Material("horn", 0xF2B233)


def bead(model: Model, material: Material, centre: Point, radius: float) -> None:
    x, y, z = centre
    model.tube(material, [(x, y - radius, z), centre, (x, y + radius, z)], [0, radius, 0], 4, capped=False)


def rabbit() -> Model:
    model = Model()
    model.lump(COAT, (0, 0.27, -0.1), (0.25, 0.28, 0.38))
    model.lump(COAT, (0, 0.48, 0.28), (0.16, 0.16, 0.21))
    model.lump(CREAM, (0, 0.3, -0.46), (0.1, 0.1, 0.1))
    bead(model, PINK, (0, 0.46, 0.46), 0.035)
    for side in (-1, 1):
        ear: list[Point] = [(side * 0.06, 0.56, 0.23), (side * 0.1, 0.78, 0.17), (side * 0.12, 0.95, 0.12)]
        model.tube(COAT, ear, [0.035, 0.065, 0], 4, capped=False)
        model.box(COAT, (side * 0.17, 0.04, -0.08), (0.1, 0.08, 0.32))
        model.tube(COAT, [(side * 0.09, 0.25, 0.14), (side * 0.09, 0, 0.22)], [0.06, 0.045], 4, capped=False)
        bead(model, BLACK, (side * 0.11, 0.53, 0.35), 0.035)
    return model


def legs(model: Model, material: Material, top: float, apart: float, places: tuple[float, float]) -> None:
    for x in (-apart, apart):
        for z in places:
            model.tube(material, [(x, top, z), (x, 0, z)], [0.045, 0.028], 4, capped=False)


def fox() -> Model:
    model = Model()
    model.lump(COAT, (0, 0.3, 0.03), (0.12, 0.12, 0.3))
    model.lump(CREAM, (0, 0.3, 0.22), (0.085, 0.1, 0.09))
    model.lump(COAT, (0, 0.43, 0.3), (0.11, 0.09, 0.11))
    model.tube(CREAM, [(0, 0.41, 0.35), (0, 0.39, 0.49)], [0.06, 0.018], 5)
    bead(model, BLACK, (0, 0.395, 0.49), 0.022)
    model.tube(COAT, [(0, 0.33, -0.2), (0, 0.28, -0.34), (0, 0.26, -0.44)], [0.03, 0.08, 0.065], 5, capped=False)
    model.tube(CREAM, [(0, 0.26, -0.44), (0, 0.26, -0.55)], [0.068, 0], 5)
    legs(model, Material("socks", 0x40291F), 0.26, 0.06, (-0.13, 0.17))
    for side in (-1, 1):
        model.tube(COAT, [(side * 0.055, 0.47, 0.28), (side * 0.085, 0.61, 0.27)], [0.05, 0], 4, capped=False)
        bead(model, BLACK, (side * 0.05, 0.46, 0.375), 0.018)
    return model


def animal() -> Model:
    """For a species of no known shape."""
    model = Model()
    model.lump(COAT, (0, 0.42, -0.07), (0.21, 0.21, 0.42))
    model.lump(COAT, (0, 0.6, 0.34), (0.12, 0.12, 0.18))
    model.tube(COAT, [(0, 0.5, -0.4), (0, 0.3, -0.52)], [0.035, 0.015], 4, capped=False)
    legs(model, COAT, 0.36, 0.1, (-0.26, 0.14))
    for side in (-1, 1):
        model.tube(COAT, [(side * 0.06, 0.66, 0.28), (side * 0.17, 0.77, 0.26)], [0.05, 0], 4, capped=False)
        bead(model, BLACK, (side * 0.08, 0.64, 0.4), 0.025)
    return model


def flier(span: float, sweep: float, head: Material, tail: Material) -> Model:
    model = Model()
    model.tube(COAT, [(0, 0.14, z) for z in (-0.28, -0.02, 0.18, 0.3)], [0.03, 0.13, 0.12, 0.05], 5)
    model.lump(head, (0, 0.19, 0.31), (0.09, 0.09, 0.11))
    model.tube(HORN, [(0, 0.19, 0.39), (0, 0.16, 0.5)], [0.04, 0], 4, capped=False)
    model.face(tail, [(0, 0.16, -0.15), (-0.15, 0.18, -0.5), (0, 0.13, -0.46), (0.15, 0.18, -0.5)])
    for side in (-1, 1):
        wrist, elbow = (side * span * 0.5, 0.34, 0.24), (side * span * 0.52, 0.29, -0.1)
        model.face(FEATHERS, [(side * 0.06, 0.19, 0.2), wrist, elbow, (side * 0.06, 0.16, -0.13)])
        model.face(FEATHERS, [wrist, (side * span, 0.31, 0.14 - sweep), (side * span * 0.86, 0.28, -sweep), elbow])
    return model


def bird() -> Model:
    return flier(0.72, 0.25, COAT, FEATHERS)


def hawk() -> Model:
    return flier(1.0, 0.08, CREAM, Material("tail", 0xB5572B, two_sided=True))
