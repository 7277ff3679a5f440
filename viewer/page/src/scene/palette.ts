// The colours that stand for numbers and for categories, and their legends.

import { Color } from "three";

import { clamp } from "../clamp";
import type { Legend } from "../state";

/** From low to high. They also rise in lightness, and none is the green of grass. */
const RAMP = [0x2b0f8f, 0x8b0aa5, 0xdb4a72, 0xfb9a36, 0xf7f73a].map((hex) => new Color(hex));

const CATEGORIES = [
  0xffd21f, 0xff3d5a, 0x4aa3ff, 0xd63cff, 0x2ff0c8, 0xff8a1f, 0xffa8d2, 0x7a45e0, 0xa6f02f, 0xa8561c,
];

/** For what is unknown, or is nothing in particular. */
export const NEUTRAL = new Color(0xe4e4e4);

/** `share` runs from 0 to 1. */
export function ramp(share: number): Color {
  const along = clamp(share) * (RAMP.length - 1);
  const below = Math.min(Math.floor(along), RAMP.length - 2);
  return RAMP[below].clone().lerp(RAMP[below + 1], along - below);
}

export function categoryColour(index: number): Color {
  return new Color(CATEGORIES[index % CATEGORIES.length]);
}

export function legendEntry(label: string, colour: Color): Legend["entries"][number] {
  return { label, cssColour: `#${colour.getHexString()}` };
}

export function rampEntries(labelAt: (share: number) => string): Legend["entries"] {
  return [0, 0.25, 0.5, 0.75, 1].map((share) => legendEntry(labelAt(share), ramp(share)));
}
