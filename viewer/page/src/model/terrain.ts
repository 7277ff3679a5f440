// The map. Coordinates here are measured from its south-west corner: x east, z north.

import type { Scene, TerrainRows } from "../../generated/ecotone/v1/viewer_pb";
import type { WorldInfo } from "../../generated/ecotone/v1/world_pb";
import { clamp } from "../clamp";

export const TileClass = { water: 0, sand: 1, grass: 2, mountain: 3, snow: 4 } as const;
export const Cover = { open: 0, tree: 1, burrow: 2 } as const;

export class Terrain {
  readonly width: number;
  readonly depth: number;
  readonly stepped: boolean;
  /** All at y = 0, with grass beyond the edges in place of the sea. */
  readonly flat: boolean;
  readonly waterLevel: number;
  /** `heights`, `classes` and `cover` are indexed by tile: row * width + column. */
  readonly heights: Float32Array;
  readonly classes: Uint8Array;
  readonly cover: Uint8Array;
  private readonly heightUnit: number;

  constructor(scene: Scene, { width, depth }: WorldInfo) {
    this.width = width;
    this.depth = depth;
    this.stepped = scene.stepped;
    this.flat = scene.flat;
    this.waterLevel = scene.waterLevel;
    this.heightUnit = scene.heightUnit;
    this.heights = new Float32Array(width * depth);
    this.classes = new Uint8Array(width * depth);
    this.cover = new Uint8Array(width * depth);
  }

  /** The longer side. */
  get span(): number {
    return Math.max(this.width, this.depth);
  }

  apply({ firstRow, heights, classes, cover }: TerrainRows): void {
    const first = firstRow * this.width;
    this.classes.set(classes, first);
    this.cover.set(cover, first);
    for (let tile = 0; tile < classes.length; tile++) {
      this.heights[first + tile] = (heights[tile * 2] | (heights[tile * 2 + 1] << 8)) * this.heightUnit;
    }
  }

  hasShapeOf({ width, heights }: Terrain): boolean {
    const sameSize = width === this.width && heights.length === this.heights.length;
    return sameSize && heights.every((height, tile) => height === this.heights[tile]);
  }

  /** The tile at a column and a row, or the nearest one on the map. */
  tileAt(column: number, row: number): number {
    const { width, depth } = this;
    return clamp(row, 0, depth - 1) * width + clamp(column, 0, width - 1);
  }

  centreOf(tile: number): [x: number, z: number] {
    return [(tile % this.width) + 0.5, Math.floor(tile / this.width) + 0.5];
  }

  heightAt(x: number, z: number): number {
    const { heights } = this;
    if (this.stepped) return heights[this.tileAt(Math.floor(x), Math.floor(z))];
    const column = Math.floor(x - 0.5);
    const row = Math.floor(z - 0.5);
    const east = x - 0.5 - column;
    const north = z - 0.5 - row;
    const near =
      heights[this.tileAt(column, row)] * (1 - east) + heights[this.tileAt(column + 1, row)] * east;
    const far =
      heights[this.tileAt(column, row + 1)] * (1 - east) + heights[this.tileAt(column + 1, row + 1)] * east;
    return near * (1 - north) + far * north;
  }

  /** The height of the ground, or of the water over it. */
  surfaceAt(x: number, z: number): number {
    return this.flat ? 0 : Math.max(this.heightAt(x, z), this.waterLevel);
  }
}
