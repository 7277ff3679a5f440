// Finds the nearest of very many things without sorting them.

import type { Vector3Like } from "three";

import { withRoom } from "../model/columns";

const RINGS = 4096;
/** Rings widen with the square root of the distance, so the last begins 65,000 tiles away. */
const RINGS_PER_ROOT = 16;

export class Nearest {
  /** How far each thing was at the last `measure`. */
  distances = new Float32Array();
  private count = 0;
  private readonly costs = new Float64Array(RINGS);

  /** `positions` has x, y and z for each of `count` things. */
  measure(positions: Float32Array, count: number, { x, y, z }: Vector3Like): void {
    this.distances = withRoom(this.distances, count);
    this.count = count;
    const { distances } = this;
    for (let thing = 0; thing < count; thing++) {
      const dx = positions[thing * 3] - x;
      const dy = positions[thing * 3 + 1] - y;
      const dz = positions[thing * 3 + 2] - z;
      distances[thing] = Math.sqrt(dx * dx + dy * dy + dz * dz);
    }
  }

  /** The things that are nearer than this cost no more than `budget` together. */
  radiusFor(budget: number, costOf: (thing: number) => number): number {
    const { costs, distances } = this;
    costs.fill(0);
    for (let thing = 0; thing < this.count; thing++)
      costs[Math.min(Math.floor(Math.sqrt(distances[thing]) * RINGS_PER_ROOT), RINGS - 1)] += costOf(thing);
    let spent = 0;
    for (let ring = 0; ring < RINGS; ring++) {
      spent += costs[ring];
      if (spent > budget) return (ring / RINGS_PER_ROOT) ** 2;
    }
    return Infinity;
  }
}
