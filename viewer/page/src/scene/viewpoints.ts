// Where the camera stands for each of the page's ready-made views. Everything is in the map's frame.

import { Vector3 } from "three";

import { Flag } from "../../generated/ecotone/v1/world_pb";
import type { Motion } from "../model/motion";
import type { Terrain } from "../model/terrain";
import type { World } from "../model/world";

export const VIEW_NAMES = ["animals", "whole", "above"] as const;
export type ViewName = (typeof VIEW_NAMES)[number];

export interface Viewpoint {
  eye: Vector3;
  target: Vector3;
}

/** The side of the squares in which animals are counted. */
const CELL = 16;
const SOUTH = new Vector3(0, 0, -1);

/** `spread` is the tangent of half the camera's narrower angle of view. */
export function viewpoint(name: ViewName, world: World, motion: Motion, spread: number): Viewpoint {
  const { terrain } = world;
  const middle = new Vector3(terrain.width / 2, terrain.waterLevel, terrain.depth / 2);
  const fitting = terrain.span / 2 / spread;
  if (name === "above") return lookAt(middle, SOUTH, 89.9, fitting * 1.1);
  const crowd = name === "animals" ? findCrowd(terrain, motion) : undefined;
  if (!crowd) return lookAt(middle.setZ(terrain.depth * 0.42), new Vector3(-0.2, 0, -1), 38, fitting * 0.92);

  // Looking inland puts the hills behind the animals instead of in front of them.
  const outwards = crowd.centre.clone().sub(middle).add(SOUTH);
  const size = world.info.species.at(crowd.species)?.looks?.size ?? 1;
  const distance = Math.min(size * (crowd.flying ? 90 : 34), fitting);
  if (crowd.flying) return lookAt(crowd.centre, outwards, 35, distance);
  // Aiming over their heads leaves room for the sky and its birds.
  return lookAt(crowd.centre.setY(crowd.centre.y + distance * 0.12), outwards, 13, distance);
}

function lookAt(target: Vector3, side: Vector3, degreesUp: number, distance: number): Viewpoint {
  const level = side.clone().setY(0).normalize();
  const offset = level.setY(Math.tan((degreesUp * Math.PI) / 180)).setLength(distance);
  return { target, eye: offset.add(target) };
}

/** The busiest spot. Animals on the ground come first, unless nearly all fly. */
function findCrowd(terrain: Terrain, motion: Motion) {
  const visible = Array.from({ length: motion.slotCount }, (_, slot) => slot).filter((slot) =>
    motion.isVisible(slot),
  );
  const walkers = visible.filter((slot) => (motion.flags[slot] & Flag.AIRBORNE) === 0);
  const flying = walkers.length < visible.length * 0.1;
  const cells = new Map<number, number[]>();
  for (const slot of flying ? visible : walkers) {
    const cell = terrain.tileAt(
      Math.floor(motion.positions[slot * 3] / CELL),
      Math.floor(motion.positions[slot * 3 + 2] / CELL),
    );
    const slots = cells.get(cell) ?? [];
    slots.push(slot);
    cells.set(cell, slots);
  }
  // A mix of species makes a better picture than one dense roost.
  const interest = (slots: number[]) =>
    Math.sqrt(slots.length) * new Set(slots.map((slot) => motion.species[slot])).size;
  const busiest = [...cells.values()].reduce(
    (best, slots) => (interest(slots) > interest(best) ? slots : best),
    [],
  );
  if (busiest.length === 0) return undefined;
  const centre = new Vector3();
  for (const slot of busiest) centre.add(new Vector3().fromArray(motion.positions, slot * 3));
  const species = busiest.map((slot) => motion.species[slot]).sort((a, b) => a - b)[busiest.length >> 1];
  return { centre: centre.divideScalar(busiest.length), species, flying };
}
