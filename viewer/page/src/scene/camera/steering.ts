// What a drag, a scroll or a key does to the camera in each mode.

import { MathUtils, Vector3 } from "three";

import { clamp } from "../../clamp";
import type { Terrain } from "../../model/terrain";
import type { Mode, Pose } from "../../state";
import { eyeOf, forwardOf, lookingFrom, slid, STEEPEST, targetOf, zoomed } from "./pose";

/** A relative move of the camera. A missing field is 0. */
export interface Nudge {
  /** `right`, `up` and `ahead` are in multiples of the pose's distance. */
  right?: number;
  up?: number;
  ahead?: number;
  /** `turn` and `tilt` are in degrees, to the right and downwards. */
  turn?: number;
  tilt?: number;
  /** The logarithm of how many times closer to come. */
  zoom?: number;
  /** What to zoom towards, in place of the target. */
  towards?: Vector3;
}

const NEAREST = 1.5;
/** The eye stays this far above the ground. */
export const CLEARANCE = 0.5;
/** In flight the pose's distance, and so the speed, follows the altitude. */
const FLIGHT = { least: 12, perAltitude: 1.5 };

/** `furthest` limits both the distance, and how far the target may be from the middle of the map. */
export function steer(pose: Pose, nudge: Nudge, mode: Mode, terrain: Terrain, furthest: number): Pose {
  const moved =
    mode === "fly" ? fly(pose, nudge, terrain, furthest) : circle(pose, nudge, mode, terrain, furthest);
  return confine(moved, terrain, furthest);
}

/** Clamps an untrusted pose, such as one from the URL, to one that can be shown. */
export function confine(pose: Pose, { width, depth }: Terrain, furthest: number): Pose {
  const within = (value: number, least: number, most: number) => clamp(value || 0, least, most);
  return {
    x: within(pose.x, width / 2 - furthest, width / 2 + furthest),
    y: within(pose.y, -furthest, furthest * 2),
    z: within(pose.z, depth / 2 - furthest, depth / 2 + furthest),
    yaw: MathUtils.euclideanModulo(pose.yaw, 360) || 0,
    pitch: within(pose.pitch, -STEEPEST, 90),
    distance: within(pose.distance, NEAREST, furthest),
  };
}

function fly(pose: Pose, nudge: Nudge, terrain: Terrain, furthest: number): Pose {
  const { right = 0, up = 0, ahead = 0, turn = 0, tilt = 0, zoom = 0 } = nudge;
  const eye = eyeOf(pose);
  const pace = FLIGHT.least + Math.max(eye.y - terrain.surfaceAt(eye.x, eye.z), 0) * FLIGHT.perAltitude;
  eye
    .copy(eyeOf(slid(pose, right * pace, up * pace, 0)))
    .addScaledVector(forwardOf(pose), (ahead + zoom) * pace);
  eye.y = clamp(eye.y, terrain.surfaceAt(eye.x, eye.z) + CLEARANCE, furthest);
  const pitch = clamp(pose.pitch + tilt, -STEEPEST, STEEPEST);
  return lookingFrom(eye, pose.yaw + turn, pitch, Math.min(pace, furthest));
}

function circle(pose: Pose, nudge: Nudge, mode: Mode, terrain: Terrain, furthest: number): Pose {
  const { right = 0, up = 0, ahead = 0, turn = 0, tilt = 0, zoom = 0, towards } = nudge;
  const { distance } = pose;
  // A map has no height to gain, so going up is going out.
  const factor = clamp(Math.exp((mode === "map" ? up : 0) - zoom), NEAREST / distance, furthest / distance);
  if (mode === "follow") return swing(zoomed(pose, factor, targetOf(pose)), turn, tilt, terrain);

  const moved = slid(pose, right * distance, mode === "map" ? 0 : up * distance, ahead * distance);
  const ground = terrain.surfaceAt(moved.x, moved.z);
  // From nearby the target keeps its height over the hills. From afar that would only shake the picture.
  if (distance < 100) moved.y += ground - terrain.surfaceAt(pose.x, pose.z);
  if (up < 0) moved.y = Math.max(moved.y, ground);
  const near = zoomed(moved, factor, towards ?? new Vector3().copy(moved));
  return mode === "map" ? near : swing(near, turn, tilt, terrain);
}

/** Turns round the target. The camera can look up at something in the air, until the eye meets the ground. */
function swing(pose: Pose, turn: number, tilt: number, terrain: Terrain): Pose {
  const drop = (terrain.surfaceAt(pose.x, pose.z) + CLEARANCE - pose.y) / pose.distance;
  const least = MathUtils.radToDeg(Math.asin(clamp(drop, -0.7, 0.1)));
  return { ...pose, yaw: pose.yaw + turn, pitch: clamp(pose.pitch + tilt, least, STEEPEST) };
}
