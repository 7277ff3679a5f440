// Scores how good a view of the world a camera position gives. Everything is in the map's frame.

import { Vector3 } from "three";

import type { Motion } from "../../model/motion";
import { type Terrain, TileClass } from "../../model/terrain";
import { sizeOf, type World } from "../../model/world";

export interface Viewpoint {
  eye: Vector3;
  target: Vector3;
}

/** Lengths on screen, in halves of its narrower side: the shortest that counts, and one that counts fully. */
const LEGIBLE = { min: 0.02, fully: 0.08 };
/** The count that a species starts from. The lower it is, the more a view gains by showing every species. */
const ABSENT = 0.3;
/** The share of the ground in view that is best taken by water, and what that share is worth. */
const WATER = { share: 0.3, worth: 6 };
/** The points of the screen that are tested for water, from its middle, in halves of its narrower side. */
const PROBES = [-0.8, -0.4, -0.1, 0.15].flatMap((up) => [-0.7, 0, 0.7, 1.4].map((across) => [across, up]));
const SIGHT_STEPS = 10;

/**
 * Higher for a view in which many of the animals `around`, of many species, can be made out, and which has a
 * shore. `tanHalfFov` is the tangent of half the camera's narrower angle of view.
 */
export function scoreView(
  { eye, target }: Viewpoint,
  around: number[],
  { terrain, info }: World,
  { positions, species }: Motion,
  tanHalfFov: number,
): number {
  if (eye.y < terrain.heightAt(eye.x, eye.z)) return -Infinity;
  const forward = target.clone().sub(eye).normalize();
  const right = new Vector3(forward.z, 0, -forward.x).normalize();
  const up = forward.clone().cross(right);
  const place = new Vector3();
  const offset = new Vector3();

  const seen = info.species.map(() => ABSENT);
  for (const slot of around) {
    offset.subVectors(place.fromArray(positions, slot * 3), eye);
    const halfSide = offset.dot(forward) * tanHalfFov;
    if (Math.max(Math.abs(offset.dot(right)), Math.abs(offset.dot(up))) > halfSide * 0.9) continue;
    const length = sizeOf(info.species[species[slot]]) / halfSide;
    if (length > LEGIBLE.min && isInSight(terrain, eye, place))
      seen[species[slot]] += Math.min(length / LEGIBLE.fully, 1) ** 2;
  }

  const wet = PROBES.filter(([across, height]) => {
    offset.copy(forward).addScaledVector(right, across * tanHalfFov);
    offset.addScaledVector(up, height * tanHalfFov);
    if (offset.y >= 0) return false;
    place.copy(eye).addScaledVector(offset, (terrain.waterLevel - eye.y) / offset.y);
    const tile = terrain.tileAt(Math.floor(place.x), Math.floor(place.z));
    return terrain.classes[tile] === TileClass.water && isInSight(terrain, eye, place);
  });
  const shore = 1 - Math.abs(wet.length / PROBES.length / WATER.share - 1);
  return seen.reduce((sum, count) => sum + Math.log(count), Math.max(shore, 0) * WATER.worth);
}

export function isInSight(terrain: Terrain, eye: Vector3, place: Vector3): boolean {
  for (let step = 1; step < SIGHT_STEPS; step++) {
    const along = step / SIGHT_STEPS;
    const ground = terrain.heightAt(eye.x + (place.x - eye.x) * along, eye.z + (place.z - eye.z) * along);
    if (ground > eye.y + (place.y - eye.y) * along) return false;
  }
  return true;
}
