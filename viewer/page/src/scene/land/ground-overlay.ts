// Lets overlays desaturate the scenery, so that their own colours stand out, and lay an image over the ground.

import { DataTexture, LinearFilter, SRGBColorSpace, Vector2 } from "three";

/** Declares `muted` and `withOverlay`, for a fragment shader that has the uniforms of a `GroundOverlay`. */
export const GROUND_OVERLAY_GLSL = /* glsl */ `
  uniform sampler2D overlayImage;
  uniform vec2 overlaySize;
  uniform float muting;
  vec3 muted(vec3 colour) {
    return mix(colour, vec3(0.07 + dot(colour, vec3(0.1, 0.22, 0.04))), muting);
  }
  vec3 withOverlay(vec3 colour, vec2 spot) {
    if (overlaySize.x == 0.0) return muted(colour);
    vec4 over = texture2D(overlayImage, spot / overlaySize);
    return mix(muted(colour), over.rgb, clamp(spot, vec2(0.0), overlaySize) == spot ? over.a : 0.0);
  }`;

const MUTING = 0.78;

export interface OverlayImage {
  /** sRGB and alpha, row by row from the map's south-west corner. */
  texels: Uint8Array;
  columns: number;
  rows: number;
  cellTiles: number;
}

export class GroundOverlay {
  readonly uniforms = {
    overlayImage: { value: null as DataTexture | null },
    overlaySize: { value: new Vector2() },
    muting: { value: 0 },
  };

  get hasImage(): boolean {
    return this.uniforms.overlayImage.value !== null;
  }

  mute(isOn: boolean): void {
    this.uniforms.muting.value = isOn ? MUTING : 0;
  }

  show({ texels, columns, rows, cellTiles }: OverlayImage): void {
    this.clear();
    const texture = new DataTexture(texels, columns, rows);
    texture.magFilter = texture.minFilter = LinearFilter;
    texture.colorSpace = SRGBColorSpace;
    texture.needsUpdate = true;
    this.uniforms.overlayImage.value = texture;
    this.uniforms.overlaySize.value.set(columns * cellTiles, rows * cellTiles);
  }

  clear(): void {
    this.uniforms.overlayImage.value?.dispose();
    this.uniforms.overlayImage.value = null;
    this.uniforms.overlaySize.value.set(0, 0);
  }
}
