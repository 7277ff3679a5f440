#!/usr/bin/env python3
"""Draws the oranges of the `orchard` scenario: four pictures for each of five states of health.

    python scripts/draw_fruit.py [FOLDER]

It needs NumPy and Pillow. Each picture is peel from edge to edge, since cameras show the inscribed disc on a ball.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Field = NDArray[np.float64]
Colour = tuple[float, float, float]
Place = tuple[float, float]

SEED = 2024
SIDE = 192
FINE = 2 * SIDE
PICTURES = Path(__file__).resolve().parent.parent / "crates/world/scenarios/orchard/pictures"

# From -1 to 1, rightwards and downwards.
X, Y = np.meshgrid(np.linspace(-1, 1, FINE), np.linspace(-1, 1, FINE))


def ramp(value: Field, start: float, end: float) -> Field:
    """Rises smoothly from 0 at `start` to 1 at `end`."""
    along = np.clip((value - start) / (end - start), 0, 1)
    return np.asarray(along * along * (3 - 2 * along))


class Peel:
    """The colour, the relief and the gloss of a fruit's skin."""

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.stalk = (random.uniform(-0.14, 0.14), random.uniform(-0.68, -0.58))
        self.colour = np.zeros((FINE, FINE, 3)) + np.array([246, random.uniform(122, 152), 18])
        self.gloss = np.ones((FINE, FINE))
        self.paint(ramp(self.noise(0.5), -0.5, 2.5) * 0.6, (255, 178, 34), gloss=1)
        self.paint(ramp(self.noise(0.4), 0.0, 3.0) * 0.5, (232, 96, 10), gloss=1)
        pits = ramp(self.noise(0.013), 0.5, 2.0)
        self.relief = 0.9 * self.noise(0.07) + 0.25 * self.noise(0.02) - 0.9 * pits
        self.paint(0.18 * pits, (205, 88, 6), gloss=1)
        # Shared by all blemishes, to fray their edges.
        self.fray = (self.noise(0.04) + 0.5 * self.noise(0.015), self.noise(0.04) + 0.5 * self.noise(0.015))

    def noise(self, grain: float) -> Field:
        """Smooth noise with a deviation of 1, in blobs about `grain` wide."""
        waves = np.fft.fftfreq(FINE, d=2 / FINE)
        kept = np.exp(-((np.pi * grain) ** 2) * (waves[:, None] ** 2 + waves[None, :] ** 2))
        field = np.fft.ifft2(np.fft.fft2(self.random.normal(size=(FINE, FINE))) * kept).real
        return np.asarray((field - field.mean()) / field.std())

    def paint(self, cover: Field, colour: Colour, gloss: float = 0.1) -> None:
        self.colour += cover[..., None] * (np.array(colour) - self.colour)
        self.gloss += cover * (gloss - self.gloss)

    def reach(self, place: Place, radius: float, ragged: float) -> Field:
        """The distance from a place, in radii."""
        east, south = (X - place[0]) / radius, (Y - place[1]) / radius
        return np.asarray(np.hypot(east + ragged * self.fray[0], south + ragged * self.fray[1]))

    def scatter(self, count: int, spread: float) -> list[Place]:
        """Places for blemishes, thickest about a point near the middle, which a narrow view still shows."""
        middle = self.random.normal((0, 0.12), 0.13)
        return [(float(x), float(y)) for x, y in self.random.normal(middle, spread, (count, 2))]


def healthy(peel: Peel) -> None:
    peel.paint(0.3 * ramp(peel.reach(peel.stalk, 0.5, 0.03), 1, 0), (250, 190, 40), gloss=1)


def black_spot(peel: Peel) -> None:
    """Small sunken craters, with grey middles and black rims, among dark freckles."""
    for place in peel.scatter(peel.random.integers(70, 130).item(), 0.5):
        peel.paint(0.85 * ramp(peel.reach(place, peel.random.uniform(0.01, 0.024), 0.1), 1.3, 0.5), (66, 26, 14))
    for place in peel.scatter(peel.random.integers(20, 34).item(), 0.42):
        reach = peel.reach(place, peel.random.uniform(0.035, 0.075), 0.07)
        peel.paint(0.5 * ramp(reach, 1.8, 0.9), (160, 62, 16), gloss=0.7)
        peel.paint(ramp(reach, 1.15, 0.85), (32, 18, 15))
        peel.paint(0.65 * ramp(reach, 0.55, 0.2), (128, 104, 88))
        peel.relief -= 2.5 * ramp(reach, 1.1, 0.3)


def canker(peel: Peel) -> None:
    """Raised, corky brown craters, each with a dark wet margin and a yellow halo."""
    places = peel.scatter(peel.random.integers(10, 17).item(), 0.4)
    lesions = [peel.reach(place, peel.random.uniform(0.06, 0.125), 0.06) for place in places]
    reach = np.min(lesions, axis=0)
    cracks = ramp(np.abs(peel.noise(0.03)), 0.3, 0.0)
    cork = ramp(reach, 0.95, 0.75)
    peel.paint(0.9 * ramp(reach, 2.0, 1.25), (246, 216, 58), gloss=0.8)
    peel.paint(ramp(reach, 1.2, 0.95), (84, 48, 18))
    peel.paint(cork, (146, 94, 46))
    peel.paint(0.8 * ramp(reach, 0.5, 0.2), (186, 146, 98))
    peel.paint(0.6 * cork * cracks, (70, 40, 20))
    peel.relief += 5 * ramp(reach, 1.15, 0.6) - 3 * ramp(reach, 0.5, 0.1) - cork * cracks


def greening(peel: Peel) -> None:
    """The colour is inverted: it turns from the stalk down, and the far end stays a mottled green."""
    slant, line = peel.random.uniform(-0.45, 0.45), peel.random.uniform(-0.4, -0.1)
    down = Y + slant * X - line + 0.1 * peel.noise(0.22) + 0.04 * peel.noise(0.04)
    peel.paint(0.9 * ramp(down, -0.55, 0.05), (208, 184, 44), gloss=0.8)
    peel.paint(0.95 * ramp(down, -0.15, 0.4), (104, 142, 40), gloss=0.8)
    peel.paint(0.7 * ramp(down, 0.2, 1.0) * ramp(peel.noise(0.12), -1.5, 1.5), (52, 102, 34), gloss=0.8)


def scab(peel: Peel) -> None:
    """Pale, warty crusts that run together, with no halo."""
    places = peel.scatter(peel.random.integers(5, 8).item(), 0.33)
    patches = np.min([peel.reach(place, peel.random.uniform(0.17, 0.3), 0.1) for place in places], axis=0)
    warts = peel.noise(0.03)
    crust = ramp(warts + 3.2 * ramp(patches, 1.6, 0.4), 1.9, 2.4)
    peel.paint(0.45 * ramp(patches, 1.5, 0.7), (200, 112, 44), gloss=0.5)
    peel.paint(crust, (160, 122, 88))
    peel.paint(crust * ramp(warts, -0.6, 1.2), (216, 192, 160))
    peel.paint(0.6 * crust * ramp(warts, -0.7, -1.7), (96, 70, 52))
    peel.relief += crust * (2.2 + 1.1 * warts)


def add_calyx(peel: Peel) -> None:
    """Five green sepals round the cut stalk, in a puckered hollow. They are seen aslant, being near the top."""
    east, south = X - peel.stalk[0], (Y - peel.stalk[1]) / 0.72
    distance, angle = np.hypot(east, south), np.arctan2(south, east) + peel.random.uniform(0, 2 * np.pi)
    hollow = ramp(distance, 0.5, 0.1)
    peel.relief += hollow * (1.8 * np.sin(9 * angle + 0.4 * peel.noise(0.15)) - 9)
    star = distance / (0.215 - 0.095 * np.abs(np.sin(2.5 * angle)) ** 0.8)
    peel.paint(0.55 * ramp(star, 1.45, 0.9), (120, 66, 10))
    peel.paint(ramp(star, 1.05, 0.95), (42, 84, 26), gloss=0.4)
    peel.paint(0.7 * ramp(star, 0.85, 0.35), (92, 134, 46), gloss=0.4)
    peel.paint(ramp(distance, 0.07, 0.058), (70, 56, 26))
    peel.paint(ramp(distance, 0.048, 0.036), (190, 172, 112))
    peel.relief += 4 * ramp(star, 1.05, 0.6) + 3 * ramp(distance, 0.075, 0.05)


def photograph(peel: Peel) -> Image.Image:
    """Lights it from the upper left. The light is soft, because the simulated sun adds its own."""
    down, across = np.gradient(peel.relief)
    normal = np.stack([0.6 * X - 0.5 * across, 0.6 * Y - 0.5 * down, np.ones_like(X)], axis=-1)
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    light = np.array([peel.random.uniform(-0.45, -0.25), -0.4, 0.85])
    light /= np.linalg.norm(light)
    halfway = light + np.array([0, 0, 1])
    diffuse = 0.55 + 0.48 * np.clip(normal @ light, 0, 1)
    shine = 0.3 * peel.gloss * np.clip(normal @ halfway / np.linalg.norm(halfway), 0, 1) ** 60
    lit = peel.colour * diffuse[..., None]
    lit += shine[..., None] * (255 - lit)
    return Image.fromarray(np.clip(lit, 0, 255).astype(np.uint8)).resize((SIDE, SIDE), Image.Resampling.LANCZOS)


STATES: dict[str, Callable[[Peel], None]] = {
    "black spot": black_spot,
    "canker": canker,
    "greening": greening,
    "healthy": healthy,
    "scab": scab,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Draws the oranges of the orchard scenario.")
    parser.add_argument("folder", nargs="?", type=Path, default=PICTURES)
    folder = parser.parse_args().folder
    for index, (label, afflict) in enumerate(STATES.items()):
        (folder / label).mkdir(parents=True, exist_ok=True)
        for number in range(1, 5):
            peel = Peel(np.random.default_rng([SEED, index, number]))
            afflict(peel)
            add_calyx(peel)
            photograph(peel).save(folder / label / f"{number}.jpg", quality=84, optimize=True)


if __name__ == "__main__":
    main()
