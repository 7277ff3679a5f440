// Makes trees and objects see-through where they stand between the camera and what it looks at.

import { Vector3 } from "three";

import type { Mode } from "../../state";

/** Declares `isInTheWay`, which takes `vViewPosition`. It fades by leaving out pixels, so nothing needs sorting. */
export const CUTAWAY_GLSL = /* glsl */ `
  uniform vec3 cutaway;
  bool isInTheWay(vec3 seen) {
    float beside = 1.0 - smoothstep(cutaway.z * 0.7, cutaway.z + 0.001, length(seen.xy));
    float before = 1.0 - smoothstep(cutaway.y - 0.6, cutaway.y, seen.z);
    float near = 1.0 - smoothstep(cutaway.x * 0.8, cutaway.x + 0.001, seen.z);
    return max(near, beside * before) > fract(dot(gl_FragCoord.xy, vec2(0.7549, 0.5698)));
  }`;

/** Scenery is cleared from this share of the way to the target, up to a limit in tiles. */
const NEAR = { share: 0.5, max: 12, inFlight: 1.5 };
/** When following, a tunnel round the line of sight is cleared too. Its radius is this share of the distance. */
const TUNNEL = 0.14;

export class Cutaway {
  /** The depth to which all is cleared, and the depth and the radius of the tunnel. */
  readonly uniforms = { cutaway: { value: new Vector3() } };

  aim(mode: Mode, distance: number): void {
    const near = mode === "fly" ? NEAR.inFlight : Math.min(distance * NEAR.share, NEAR.max);
    this.uniforms.cutaway.value.set(near, distance, mode === "follow" ? distance * TUNNEL : 0);
  }
}
