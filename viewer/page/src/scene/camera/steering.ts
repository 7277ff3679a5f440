// What a drag, a scroll or a key does to the camera in each mode.

import { MathUtils, Vector3 } from "three";

import { clamp } from "../../clamp";
import type { Terrain } from "../../model/terrain";
import type { Mode, Pose } from "../../state";
import { eyeOf, forwardOf, lookingFrom, MAX_PITCH, targetOf, translated, zoomed } from "./pose";

/** A relative move of the camera. A missing field is 0. */
export interface CameraMove {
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

const MIN_DISTANCE = 1.5;
/** The eye stays this far above the ground. */
export const CLEARANCE = 0.5;
/** In flight the pose's distance, and so the speed, follows the altitude. */
const FLIGHT = { min: 12, perAltitude: 1.5 };

/** `maxDistance` limits both the distance, and how far the target may be from the middle of the map. */
export function steer(
  pose: Pose,
  nudge: CameraMove,
  mode: Mode,
  terrain: Terrain,
  maxDistance: number,
): Pose {
  const moved =
    mode === "fly" ? fly(pose, nudge, terrain, maxDistance) : orbit(pose, nudge, mode, terrain, maxDistance);
  return clampPose(moved, terrain, maxDistance);
}

/** Clamps an untrusted pose, such as one from the URL, to one that can be shown. */
export function clampPose(pose: Pose, { width, depth }: Terrain, maxDistance: number): Pose {
  const within = (value: number, min: number, max: number) => clamp(value || 0, min, max);
  return {
    x: within(pose.x, width / 2 - maxDistance, width / 2 + maxDistance),
    y: within(pose.y, -maxDistance, maxDistance * 2),
    z: within(pose.z, depth / 2 - maxDistance, depth / 2 + maxDistance),
    yaw: MathUtils.euclideanModulo(pose.yaw, 360) || 0,
    pitch: within(pose.pitch, -MAX_PITCH, 90),
    distance: within(pose.distance, MIN_DISTANCE, maxDistance),
  };
}

function fly(pose: Pose, nudge: CameraMove, terrain: Terrain, maxDistance: number): Pose {
  const { right = 0, up = 0, ahead = 0, turn = 0, tilt = 0, zoom = 0 } = nudge;
  const eye = eyeOf(pose);
  const pace = FLIGHT.min + Math.max(eye.y - terrain.surfaceAt(eye.x, eye.z), 0) * FLIGHT.perAltitude;
  eye
    .copy(eyeOf(translated(pose, right * pace, up * pace, 0)))
    .addScaledVector(forwardOf(pose), (ahead + zoom) * pace);
  eye.y = clamp(eye.y, terrain.surfaceAt(eye.x, eye.z) + CLEARANCE, maxDistance);
  const pitch = clamp(pose.pitch + tilt, -MAX_PITCH, MAX_PITCH);
  return lookingFrom(eye, pose.yaw + turn, pitch, Math.min(pace, maxDistance));
}

function orbit(pose: Pose, nudge: CameraMove, mode: Mode, terrain: Terrain, maxDistance: number): Pose {
  const { right = 0, up = 0, ahead = 0, turn = 0, tilt = 0, zoom = 0, towards } = nudge;
  const { distance } = pose;
  // A map has no height to gain, so going up is going out.
  const factor = clamp(
    Math.exp((mode === "map" ? up : 0) - zoom),
    MIN_DISTANCE / distance,
    maxDistance / distance,
  );
  if (mode === "follow") return turnRoundTarget(zoomed(pose, factor, targetOf(pose)), turn, tilt, terrain);

  const moved = translated(pose, right * distance, mode === "map" ? 0 : up * distance, ahead * distance);
  const ground = terrain.surfaceAt(moved.x, moved.z);
  // From nearby the target keeps its height over the hills. From afar that would only shake the view.
  if (distance < 100) moved.y += ground - terrain.surfaceAt(pose.x, pose.z);
  if (up < 0) moved.y = Math.max(moved.y, ground);
  const near = zoomed(moved, factor, towards ?? new Vector3().copy(moved));
  return mode === "map" ? near : turnRoundTarget(near, turn, tilt, terrain);
}

/** Turns round the target. The camera can look up at something in the air, until the eye meets the ground. */
function turnRoundTarget(pose: Pose, turn: number, tilt: number, terrain: Terrain): Pose {
  const drop = (terrain.surfaceAt(pose.x, pose.z) + CLEARANCE - pose.y) / pose.distance;
  const min = MathUtils.radToDeg(Math.asin(clamp(drop, -0.7, 0.1)));
  return { ...pose, yaw: pose.yaw + turn, pitch: clamp(pose.pitch + tilt, min, MAX_PITCH) };
}
