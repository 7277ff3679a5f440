// Finds what lies under a point of the screen.

import { Vector2, Vector3 } from "three";

import type { Terrain } from "../../model/terrain";
import { sizeOf } from "../../model/world";
import type { Selection } from "../../state";
import type { Selectables } from "../selection";
import type { Projection } from "./projection";
import { isInSight } from "./view-score";

/** The animal or avatar nearest to `point`, if it is within `reach` pixels and not behind a hill. */
export function pick(
  point: Vector2,
  reach: number,
  projection: Projection,
  { world, motion, avatarRenderer }: Selectables,
): Selection | undefined {
  const middle = new Vector3();
  const seenAt = new Vector2();
  let best = { gap: reach, selection: undefined as Selection | undefined };
  /**
   * How many pixels `point` is outside a body centred on `middle`. Inside, the result runs from -1 at the centre to 0
   * at the edge.
   */
  const gapTo = (size: number) => {
    const radius = (projection.pixelsPerTile(middle.x, middle.y, middle.z, 0) * size) / 2;
    if (radius === 0) return Infinity;
    const distance = projection.project(middle, seenAt).distanceTo(point);
    const gap = distance > radius ? distance - radius : distance / radius - 1;
    return gap < best.gap && isInSight(world.terrain, projection.eye, middle) ? gap : Infinity;
  };

  const sizes = world.info.species.map(sizeOf);
  for (let slot = 0; slot < motion.slotCount; slot++) {
    if (!motion.isVisible(slot)) continue;
    const size = sizes[motion.species[slot]];
    middle.fromArray(motion.positions, slot * 3).y += size * 0.4;
    const gap = gapTo(size);
    if (gap < best.gap) best = { gap, selection: { kind: "animal", id: motion.ids[slot] } };
  }
  for (const avatar of motion.avatars.byName.values()) {
    const { size, height } = avatarRenderer.measure(avatar.type);
    middle.copy(avatar).y += height / 2;
    const gap = gapTo(size);
    if (gap < best.gap) best = { gap, selection: { kind: "avatar", name: avatar.name } };
  }
  return best.selection;
}

/** Where the line of sight through `point` meets the ground or the water, if it does within `range` of the eye. */
export function groundUnder(
  point: Vector2,
  projection: Projection,
  terrain: Terrain,
  range: number,
): Vector3 | undefined {
  const ray = projection.rayThrough(point);
  const start = ray.direction.dot(projection.eye.clone().sub(ray.origin));
  const onRay = new Vector3();
  for (let along = 0; along < range; along += 0.1 + along / 100) {
    ray.at(start + along, onRay);
    if (onRay.y <= terrain.surfaceAt(onRay.x, onRay.z)) return onRay;
  }
  return undefined;
}
