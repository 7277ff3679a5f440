// Makes trees and objects see-through where they stand between the camera and what it looks at.

import { Vector3 } from "three";

import type { Mode } from "../../state";

/** Declares `isInTheWay`, which takes `vViewPosition`. It fades by leaving out pixels, so nothing needs sorting. */
export const SIGHTLINE = /* glsl */ `
  uniform vec3 sightline;
  bool isInTheWay(vec3 seen) {
    float beside = 1.0 - smoothstep(sightline.z * 0.7, sightline.z + 0.001, length(seen.xy));
    float before = 1.0 - smoothstep(sightline.y - 0.6, sightline.y, seen.z);
    float near = 1.0 - smoothstep(sightline.x * 0.8, sightline.x + 0.001, seen.z);
    return max(near, beside * before) > fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698)));
  }`;

/** Scenery is cleared from this share of the way to the target, up to a limit in tiles. */
const NEAR = { share: 0.5, most: 12, inFlight: 1.5 };
/** When following, it is also cleared all the way within this share of the distance from the line of sight. */
const TUNNEL = 0.14;

export class Sightline {
  /** The depth to which all is cleared, and the depth and the radius of the tunnel. */
  readonly uniforms = { sightline: { value: new Vector3() } };

  aim(mode: Mode, distance: number): void {
    const near = mode === "fly" ? NEAR.inFlight : Math.min(distance * NEAR.share, NEAR.most);
    this.uniforms.sightline.value.set(near, distance, mode === "follow" ? distance * TUNNEL : 0);
  }
}
