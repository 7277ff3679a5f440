// Finds the nearest of very many items without sorting them.

import type { Vector3Like } from "three";

import { withCapacity } from "../model/columns";

const RINGS = 4096;
/** Rings widen with the square root of the distance, so the last begins 65,000 tiles away. */
const RINGS_PER_ROOT = 16;

export class DistanceHistogram {
  /** How far each item was at the last `measure`. */
  distances = new Float32Array();
  private count = 0;
  private readonly costs = new Float64Array(RINGS);

  /** `positions` has x, y and z for each of `count` items. */
  measure(positions: Float32Array, count: number, { x, y, z }: Vector3Like): void {
    this.distances = withCapacity(this.distances, count);
    this.count = count;
    const { distances } = this;
    for (let item = 0; item < count; item++) {
      const dx = positions[item * 3] - x;
      const dy = positions[item * 3 + 1] - y;
      const dz = positions[item * 3 + 2] - z;
      distances[item] = Math.sqrt(dx * dx + dy * dy + dz * dz);
    }
  }

  /** The items that are nearer than this cost no more than `budget` together. */
  radiusFor(budget: number, costOf: (item: number) => number): number {
    const { costs, distances } = this;
    costs.fill(0);
    for (let item = 0; item < this.count; item++)
      costs[Math.min(Math.floor(Math.sqrt(distances[item]) * RINGS_PER_ROOT), RINGS - 1)] += costOf(item);
    let spent = 0;
    for (let ring = 0; ring < RINGS; ring++) {
      spent += costs[ring];
      if (spent > budget) return (ring / RINGS_PER_ROOT) ** 2;
    }
    return Infinity;
  }
}
