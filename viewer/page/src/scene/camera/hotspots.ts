// Where animals gather. Everything is in the map's frame.

import { Vector3 } from "three";

import { Flag } from "../../../generated/ecotone/v1/world_pb";
import type { Motion } from "../../model/motion";

/** The side of the squares in which animals are counted. */
const CELL = 16;
/** More than any map has cells in a row. */
const ROW = 2 ** 20;
/** A hotspot's surroundings reach this many cells each way. */
const REACH = 4;
/** These two bound the work of choosing a view, whatever the population. */
const MAX_HOTSPOTS = 200;
const MAX_NEARBY_ANIMALS = 500;

export interface Hotspot {
  centre: Vector3;
  /** The species of the median member. */
  species: number;
  flying: boolean;
  /** A sample of the slots of the animals in and around the hotspot, airborne ones included. */
  around: number[];
}

/** The busiest cells, busiest first. Only animals on the ground count, unless nearly all fly. */
export function findHotspots(motion: Motion): Hotspot[] {
  const { positions, flags, species } = motion;
  const walks = (slot: number) => (flags[slot] & Flag.AIRBORNE) === 0;
  const cells = new Map<number, number[]>();
  let visible = 0;
  let walkers = 0;
  for (let slot = 0; slot < motion.slotCount; slot++) {
    if (!motion.isVisible(slot)) continue;
    const cell = Math.floor(positions[slot * 3 + 2] / CELL) * ROW + Math.floor(positions[slot * 3] / CELL);
    const slots = cells.get(cell) ?? [];
    slots.push(slot);
    cells.set(cell, slots);
    visible++;
    if (walks(slot)) walkers++;
  }
  const flying = walkers < visible * 0.1;
  return [...cells]
    .map(([cell, slots]) => ({ cell, members: flying ? slots : slots.filter(walks) }))
    .filter(({ members }) => members.length > 0)
    .sort((one, other) => other.members.length - one.members.length)
    .slice(0, MAX_HOTSPOTS)
    .map(({ cell, members }) => {
      const sum = new Vector3();
      for (const slot of members) sum.add(new Vector3().fromArray(positions, slot * 3));
      return {
        centre: sum.divideScalar(members.length),
        species: members.map((slot) => species[slot]).sort((a, b) => a - b)[members.length >> 1],
        flying,
        around: sampleAround(cells, cell),
      };
    });
}

function sampleAround(cells: Map<number, number[]>, cell: number): number[] {
  const near: number[][] = [];
  for (let row = -REACH; row <= REACH; row++) {
    for (let column = -REACH; column <= REACH; column++)
      near.push(cells.get(cell + row * ROW + column) ?? []);
  }
  const stride = Math.ceil(near.reduce((count, slots) => count + slots.length, 0) / MAX_NEARBY_ANIMALS);
  const sample: number[] = [];
  for (const slots of near) for (let at = 0; at < slots.length; at += stride) sample.push(slots[at]);
  return sample;
}
