// A fading line behind each animal, of where the page has seen it.

import { Vector3 } from "three";

import type { Scheme } from "../animals/colouring";
import { centralSlots } from "./central";
import type { Drawing } from "./drawing";

type Sheet = Omit<Drawing, "labels" | "fleet">;

export const MOST_TRAILS = 600;
const MOST_POINTS = 32;
/** A point is added after this many simulated seconds, if the animal has moved this many tiles. */
const SPACING = { seconds: 0.25, tiles: 0.6 };

export class Trails {
  /** By id, and oldest first. */
  private readonly trails = new Map<number, Vector3[]>();
  private leaps = 0;
  private notedAtSeconds = -Infinity;

  /** Each trail has the colour of its animal. */
  draw(drawing: Sheet, colourOf: Scheme["colourOf"], selected: number | undefined): void {
    const { motion, strokes } = drawing;
    this.note(drawing, selected);
    const here = new Vector3();
    for (const [id, points] of this.trails) {
      const slot = motion.slotOf(id);
      if (slot === undefined) continue;
      const colour = colourOf(slot);
      here.fromArray(motion.positions, slot * 3);
      for (let point = 0; point < points.length; point++) {
        const from = points[point];
        const to = points.at(point + 1) ?? here;
        if (isWrap(from, to, drawing)) continue;
        const freshness = 1 - (points.length - point - 1) / MOST_POINTS;
        strokes.pen(colour, 0.8 + freshness * 1.4, freshness * 0.9);
        strokes.moveTo(from.x, from.y, from.z).lineTo(to.x, to.y, to.z);
      }
    }
  }

  clear(): void {
    this.trails.clear();
    this.notedAtSeconds = -Infinity;
  }

  /** An animal keeps its trail for as long as the page holds it. */
  private note(drawing: Sheet, selected: number | undefined): void {
    const { trails } = this;
    const { motion, world } = drawing;
    if (this.leaps !== motion.pacer.leaps) this.clear();
    this.leaps = motion.pacer.leaps;
    const seconds = world.tick * world.info.tickSeconds;
    if (seconds < this.notedAtSeconds + SPACING.seconds) return;
    this.notedAtSeconds = seconds;

    if (selected !== undefined && !trails.has(selected)) trails.set(selected, []);
    if (trails.size < MOST_TRAILS) {
      for (const slot of centralSlots(drawing, MOST_TRAILS)) {
        const id = motion.ids[slot];
        if (trails.size < MOST_TRAILS && !trails.has(id)) trails.set(id, []);
      }
    }
    for (const [id, points] of trails) {
      const slot = motion.slotOf(id);
      if (slot === undefined) {
        trails.delete(id);
        continue;
      }
      const here = new Vector3().fromArray(motion.positions, slot * 3);
      if ((points.at(-1)?.distanceTo(here) ?? Infinity) >= SPACING.tiles) points.push(here);
      if (points.length > MOST_POINTS) points.shift();
    }
  }
}

/** Whether the animal left a torus by one edge and came in by the other. */
function isWrap(from: Vector3, to: Vector3, { world: { terrain } }: Sheet): boolean {
  return Math.abs(from.x - to.x) > terrain.width / 2 || Math.abs(from.z - to.z) > terrain.depth / 2;
}
