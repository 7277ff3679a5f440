"""Simple solids, and the .glb file of a model that is made of them.

Lengths are in the world's frame: x right, y up and z ahead, which is left-handed. Files are in glTF's, with x negated.
"""

import json
import math
import random
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

Point = tuple[float, float, float]


@dataclass(frozen=True)
class Material:
    name: str
    colour: int
    two_sided: bool = False


def add(a: Point, b: Point, times: float = 1) -> Point:
    return (a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times)


def dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Point, b: Point) -> Point:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def unit(a: Point) -> Point:
    return add((0, 0, 0), a, 1 / math.sqrt(dot(a, a)))


def mean(points: Sequence[Point]) -> Point:
    x, y, z = (math.fsum(parts) / len(points) for parts in zip(*points, strict=True))
    return (x, y, z)


def globe(fine: bool) -> list[tuple[Point, Point, Point]]:
    """An icosahedron of radius 1, with each face cut in four if it is fine."""
    ring = [unit((math.cos(n * math.pi / 5), 0.5 * (-1) ** n, math.sin(n * math.pi / 5))) for n in range(10)]
    faces = [(ring[n], ring[n - 1], ring[n - 2]) for n in range(10)]
    faces += [(ring[n], ring[n - 2], (0, (-1) ** n, 0)) for n in range(10)]
    if not fine:
        return faces
    cut = []
    for a, b, c in faces:
        ab, bc, ca = unit(add(a, b)), unit(add(b, c)), unit(add(c, a))
        cut += [(a, ab, ca), (b, bc, ab), (c, ca, bc), (ab, bc, ca)]
    return cut


class Model:
    def __init__(self, seed: int = 0) -> None:
        self.random = random.Random(seed)
        # Each material's corners, three to a triangle, clockwise from outside.
        self.corners: dict[Material, list[Point]] = {}

    def spread(self, size: float) -> float:
        return self.random.uniform(-size, size)

    def direction(self) -> Point:
        return unit((self.spread(1), self.spread(1), self.spread(1)))

    def face(self, material: Material, corners: Sequence[Point], inside: Point = (0, -1e3, 0)) -> None:
        """A fan of triangles that look away from `inside`."""
        first = corners[0]
        for b, c in pairwise(corners[1:]):
            outwards = dot(cross(add(b, first, -1), add(c, first, -1)), add(first, inside, -1))
            if len({first, b, c}) == 3:
                self.corners.setdefault(material, []).extend((first, b, c) if outwards > 0 else (first, c, b))

    def loft(self, material: Material, rings: Sequence[Sequence[Point]], capped: bool = True) -> None:
        """A skin over rings with equally many corners."""
        for low, high in pairwise(rings):
            inside = mean([*low, *high])
            for n in range(len(low)):
                self.face(material, [low[n - 1], low[n], high[n], high[n - 1]], inside)
        if capped:
            self.face(material, rings[0], mean(rings[1]))
            self.face(material, rings[-1], mean(rings[-2]))

    def box(self, material: Material, centre: Point, size: Point, top: tuple[float, float] = (1, 1)) -> None:
        """`top` scales the width and the length of its upper face."""

        def ring(up: float, wide: float, long: float) -> list[Point]:
            square = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)]
            return [add(centre, (x * size[0] * wide, up * size[1], z * size[2] * long)) for x, z in square]

        self.loft(material, [ring(-0.5, 1, 1), ring(0.5, *top)])

    def prism(self, material: Material, left: float, right: float, outline: Sequence[tuple[float, float]]) -> None:
        """A convex outline of (z, y), drawn out from side to side."""
        self.loft(material, [[(x, y, z) for z, y in outline] for x in (left, right)])

    def tube(
        self, material: Material, path: Sequence[Point], radii: Sequence[float], sides: int = 6, capped: bool = True
    ) -> None:
        along = unit(add(path[-1], path[0], -1))
        one = unit(cross(along, (0, 1, 0) if abs(along[1]) < 0.9 else (1, 0, 0)))
        other = cross(along, one)
        angles = [(n + 0.5) * math.tau / sides for n in range(sides)]
        rings = [
            [add(add(centre, one, radius * math.cos(angle)), other, radius * math.sin(angle)) for angle in angles]
            for centre, radius in zip(path, radii, strict=True)
        ]
        self.loft(material, rings, capped)

    def lump(
        self, shades: Material | Sequence[Material], centre: Point, radii: Point, rough: float = 0, fine: bool = False
    ) -> None:
        """A ball, whose corners are moved in or out by up to `rough`, and whose faces take any of the shades."""
        moved: dict[Point, Point] = {}
        for face in globe(fine):
            for corner in face:
                if corner not in moved:
                    offset = (corner[0] * radii[0], corner[1] * radii[1], corner[2] * radii[2])
                    moved[corner] = add(centre, offset, 1 + self.spread(rough))
            material = shades if isinstance(shades, Material) else self.random.choice(shades)
            self.face(material, [moved[corner] for corner in face], centre)

    def glb(self) -> bytes:
        blob = bytearray()
        views: list[dict[str, Any]] = []
        accessors: list[dict[str, Any]] = []

        def accessor(code: str, kind: str, rows: Sequence[Sequence[float]], **more: Any) -> int:
            data = b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
            target, component = (34963, 5123) if code == "H" else (34962, 5126)
            views.append({"buffer": 0, "byteOffset": len(blob), "byteLength": len(data), "target": target})
            blob.extend(data + bytes(-len(data) % 4))
            accessors.append(
                {"bufferView": len(views) - 1, "componentType": component, "count": len(rows), "type": kind, **more}
            )
            return len(accessors) - 1

        primitives = []
        for number, corners in enumerate(self.corners.values()):
            # Multiples of 1/1024 are exact as floats, so the files come out the same on every machine.
            mirrored = [tuple(round(part * 1024) / 1024 for part in (-x, y, z)) for x, y, z in corners]
            places = {point: place for place, point in enumerate(dict.fromkeys(mirrored))}
            axes = list(zip(*places, strict=True))
            limits = {"min": [min(axis) for axis in axes], "max": [max(axis) for axis in axes]}
            positions = accessor("f", "VEC3", list(places), **limits)
            indices = accessor("H", "SCALAR", [(places[point],) for point in reversed(mirrored)])
            primitives.append({"attributes": {"POSITION": positions}, "indices": indices, "material": number})

        document = {
            "asset": {"version": "2.0", "generator": "Ecotone"},
            "scene": 0,
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": primitives}],
            "materials": [describe(material) for material in self.corners],
            "accessors": accessors,
            "bufferViews": views,
            "buffers": [{"byteLength": len(blob)}],
        }
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(blob), b"BIN") + blob
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def describe(material: Material) -> dict[str, Any]:
    parts = [part / 255 for part in material.colour.to_bytes(3, "big")]
    linear = [round(((part + 0.055) / 1.055) ** 2.4 if part > 0.04045 else part / 12.92, 4) for part in parts]
    return {
        "name": material.name,
        "doubleSided": material.two_sided,
        "pbrMetallicRoughness": {"baseColorFactor": [*linear, 1], "metallicFactor": 0},
    }
