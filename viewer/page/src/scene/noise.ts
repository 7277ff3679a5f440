// Repeatable randomness for decoration, so that a world looks the same on every page.

import { DataTexture, LinearFilter, LinearMipmapLinearFilter, RepeatWrapping } from "three";

/** From 0 up to 1, and fixed by the two integers. */
export function hash(key: number, salt: number): number {
  let bits = Math.imul(key ^ Math.imul(salt + 1, 0x9e3779b1), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 15), 0xc2b2ae35);
  bits = Math.imul(bits ^ (bits >>> 13), 0x27d4eb2f);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

const SIDE = 256;

/** Smooth noise that tiles. Red has 8 cells a side, green 16, blue 32 and alpha 64. */
export function noiseTexture(): DataTexture {
  const texels = new Uint8Array(SIDE * SIDE * 4).map((_, at) => {
    const cells = 8 << (at & 3);
    const texel = at >> 2;
    return (
      255 * valueNoise(((texel % SIDE) * cells) / SIDE, (Math.floor(texel / SIDE) * cells) / SIDE, cells)
    );
  });
  const texture = new DataTexture(texels, SIDE, SIDE);
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.magFilter = LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.generateMipmaps = true;
  texture.needsUpdate = true;
  return texture;
}

function valueNoise(x: number, y: number, cells: number): number {
  const corner = (dx: number, dy: number) =>
    hash(((Math.floor(y) + dy) % cells) * cells + ((Math.floor(x) + dx) % cells), cells);
  const blend = (from: number, to: number, part: number) => from + (to - from) * part * part * (3 - 2 * part);
  return blend(blend(corner(0, 0), corner(1, 0), x % 1), blend(corner(0, 1), corner(1, 1), x % 1), y % 1);
}
