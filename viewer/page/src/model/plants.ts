// The plants, by tile.

import type { FramePart } from "../stream/decode";
import { forEachInGaps } from "./columns";

export class Plants {
  readonly tiles = new Set<number>();
  /** For each plant that is being eaten, the fraction that is left. */
  private readonly grazed = new Map<number, number>();
  private changed = new Set<number>();

  /** From 0, where there is none, to 1 for a whole plant. */
  shareLeft(tile: number): number {
    return this.tiles.has(tile) ? (this.grazed.get(tile) ?? 1) : 0;
  }

  apply({ keyframe, more, eatenGaps, sproutedGaps, grazing }: FramePart): void {
    const { tiles, changed } = this;
    if (keyframe) {
      for (const tile of tiles) changed.add(tile);
      tiles.clear();
    }
    forEachInGaps(eatenGaps, (tile) => {
      tiles.delete(tile);
      changed.add(tile);
    });
    forEachInGaps(sproutedGaps, (tile) => {
      tiles.add(tile);
      changed.add(tile);
    });
    if (more) return;
    for (const tile of this.grazed.keys()) changed.add(tile);
    this.grazed.clear();
    if (!grazing) return;
    forEachInGaps(grazing.tileGaps, (tile, row) => {
      this.grazed.set(tile, grazing.left[row] / 100);
      changed.add(tile);
    });
  }

  /** The tiles whose share may have changed since the last call. */
  takeChanged(): Set<number> {
    const { changed } = this;
    this.changed = new Set();
    return changed;
  }
}
