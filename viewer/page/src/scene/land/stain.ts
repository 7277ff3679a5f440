// A picture that is laid over the ground and the water, such as a heat map.

import { DataTexture, LinearFilter, SRGBColorSpace, Vector2 } from "three";

/** Declares `stained`, for a fragment shader that has a stain's uniforms. */
export const STAIN = /* glsl */ `
  uniform sampler2D stain;
  uniform vec2 stainSize;
  vec3 stained(vec3 colour, vec2 spot) {
    if (stainSize.x == 0.0) return colour;
    vec4 over = texture2D(stain, spot / stainSize);
    // The land turns grey, so that only the stain has colour.
    vec3 grey = mix(colour, vec3(dot(colour, vec3(0.25, 0.5, 0.1))), 0.8);
    return mix(grey, over.rgb, clamp(spot, vec2(0.0), stainSize) == spot ? over.a : 0.0);
  }`;

export interface StainPicture {
  /** sRGB and alpha, row by row from the map's south-west corner. */
  texels: Uint8Array;
  columns: number;
  rows: number;
  cellTiles: number;
}

export class Stain {
  readonly uniforms = { stain: { value: null as DataTexture | null }, stainSize: { value: new Vector2() } };

  show({ texels, columns, rows, cellTiles }: StainPicture): void {
    this.clear();
    const texture = new DataTexture(texels, columns, rows);
    texture.magFilter = texture.minFilter = LinearFilter;
    texture.colorSpace = SRGBColorSpace;
    texture.needsUpdate = true;
    this.uniforms.stain.value = texture;
    this.uniforms.stainSize.value.set(columns * cellTiles, rows * cellTiles);
  }

  clear(): void {
    this.uniforms.stain.value?.dispose();
    this.uniforms.stain.value = null;
    this.uniforms.stainSize.value.set(0, 0);
  }
}
