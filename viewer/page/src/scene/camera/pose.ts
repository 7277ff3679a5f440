// The geometry of a camera's pose, and the ways in which people change one. Everything is in the map's frame.
//
// Yaw is in degrees from north towards east, and pitch in degrees below the horizon.

import { MathUtils, Vector3, type Vector3Like } from "three";

import { turnBetween } from "../../model/avatar-motion";
import type { Pose } from "../../state";

/** Only the map looks down more steeply. */
export const MAX_PITCH = 80;

export function targetOf({ x, y, z }: Pose): Vector3 {
  return new Vector3(x, y, z);
}

export function forwardOf({ yaw, pitch }: Pick<Pose, "yaw" | "pitch">): Vector3 {
  return new Vector3().setFromSphericalCoords(1, MathUtils.degToRad(90 + pitch), MathUtils.degToRad(yaw));
}

export function eyeOf(pose: Pose): Vector3 {
  return targetOf(pose).addScaledVector(forwardOf(pose), -pose.distance);
}

export function lookingAt({ x, y, z }: Vector3Like, yaw: number, pitch: number, distance: number): Pose {
  return { x, y, z, yaw, pitch, distance };
}

export function lookingFrom(eye: Vector3, yaw: number, pitch: number, distance: number): Pose {
  return lookingAt(forwardOf({ yaw, pitch }).multiplyScalar(distance).add(eye), yaw, pitch, distance);
}

export function aimedAt(pose: Pose, { x, y, z }: Vector3Like): Pose {
  return { ...pose, x, y, z };
}

/** Moves eye and target together, level with the ground but for `up`. */
export function translated(pose: Pose, right: number, up: number, ahead: number): Pose {
  const offset = new Vector3(right, up, ahead).applyAxisAngle(
    new Vector3(0, 1, 0),
    MathUtils.degToRad(pose.yaw),
  );
  return aimedAt(pose, offset.add(pose));
}

/** Multiplies the distance by `factor`, in such a way that `fixed` keeps its place on the screen. */
export function zoomed(pose: Pose, factor: number, fixed: Vector3Like): Pose {
  return { ...aimedAt(pose, targetOf(pose).lerp(fixed, 1 - factor)), distance: pose.distance * factor };
}

export function blend(from: Pose, to: Pose, share: number): Pose {
  if (share >= 1) return to;
  const distance = from.distance * (to.distance / from.distance) ** share;
  // Keeping pace with the zoom makes a long descent head straight for its goal.
  const zooms = Math.abs(Math.log(to.distance / from.distance)) > 1;
  const along = zooms ? MathUtils.inverseLerp(from.distance, to.distance, distance) : share;
  return lookingAt(
    targetOf(from).lerp(to, along),
    from.yaw + turnBetween(from.yaw, to.yaw) * share,
    MathUtils.lerp(from.pitch, to.pitch, share),
    distance,
  );
}

/** About how far the view moves between two poses, in radians. */
export function poseDifference(one: Pose, other: Pose): number {
  const degrees = Math.abs(turnBetween(one.yaw, other.yaw)) + Math.abs(one.pitch - other.pitch);
  const tiles = targetOf(one).distanceTo(other) + Math.abs(one.distance - other.distance);
  return MathUtils.degToRad(degrees) + tiles / Math.min(one.distance, other.distance);
}
