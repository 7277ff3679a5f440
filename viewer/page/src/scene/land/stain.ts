// What overlays do to the scenery: drain its colour, so that theirs stand out, and lay a picture over the ground.

import { DataTexture, LinearFilter, SRGBColorSpace, Vector2 } from "three";

/** Declares `muted` and `stained`, for a fragment shader that has a stain's uniforms. */
export const STAIN = /* glsl */ `
  uniform sampler2D stain;
  uniform vec2 stainSize;
  uniform float muting;
  vec3 muted(vec3 colour) {
    return mix(colour, vec3(0.07 + dot(colour, vec3(0.1, 0.22, 0.04))), muting);
  }
  vec3 stained(vec3 colour, vec2 spot) {
    if (stainSize.x == 0.0) return muted(colour);
    vec4 over = texture2D(stain, spot / stainSize);
    return mix(muted(colour), over.rgb, clamp(spot, vec2(0.0), stainSize) == spot ? over.a : 0.0);
  }`;

const MUTING = 0.78;

export interface StainPicture {
  /** sRGB and alpha, row by row from the map's south-west corner. */
  texels: Uint8Array;
  columns: number;
  rows: number;
  cellTiles: number;
}

export class Stain {
  readonly uniforms = {
    stain: { value: null as DataTexture | null },
    stainSize: { value: new Vector2() },
    muting: { value: 0 },
  };

  get hasPicture(): boolean {
    return this.uniforms.stain.value !== null;
  }

  mute(isOn: boolean): void {
    this.uniforms.muting.value = isOn ? MUTING : 0;
  }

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
