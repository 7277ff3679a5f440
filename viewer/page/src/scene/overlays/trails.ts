// A fading line behind each animal, of where the page has seen it.

import { Vector3 } from "three";

import type { ColourScheme } from "../animals/colouring";
import { centralSlots } from "./central-animals";
import type { DrawContext } from "./draw-context";

type TrailContext = Omit<DrawContext, "labels" | "avatarRenderer">;

export const MAX_TRAILS = 600;
const MAX_TRAIL_POINTS = 32;
/** A point is added after this many simulated seconds, if the animal has moved this many tiles. */
const SPACING = { seconds: 0.25, tiles: 0.6 };

export class Trails {
  /** By id, and oldest first. */
  private readonly trails = new Map<number, Vector3[]>();
  private seekCount = 0;
  private sampledAtSeconds = -Infinity;

  /** Each trail has the colour of its animal. */
  draw(context: TrailContext, colourOf: ColourScheme["colourOf"], selected: number | undefined): void {
    const { motion, lines } = context;
    this.addPoints(context, selected);
    const here = new Vector3();
    for (const [id, points] of this.trails) {
      const slot = motion.slotOf(id);
      if (slot === undefined) continue;
      const colour = colourOf(slot);
      here.fromArray(motion.positions, slot * 3);
      for (let point = 0; point < points.length; point++) {
        const from = points[point];
        const to = points.at(point + 1) ?? here;
        if (isWrap(from, to, context)) continue;
        const freshness = 1 - (points.length - point - 1) / MAX_TRAIL_POINTS;
        lines.setStyle(colour, 0.8 + freshness * 1.4, freshness * 0.9);
        lines.moveTo(from.x, from.y, from.z).lineTo(to.x, to.y, to.z);
      }
    }
  }

  clear(): void {
    this.trails.clear();
    this.sampledAtSeconds = -Infinity;
  }

  /** An animal keeps its trail for as long as the page holds it. */
  private addPoints(context: TrailContext, selected: number | undefined): void {
    const { trails } = this;
    const { motion, world } = context;
    if (this.seekCount !== motion.timer.seekCount) this.clear();
    this.seekCount = motion.timer.seekCount;
    const seconds = world.tick * world.info.tickSeconds;
    if (seconds < this.sampledAtSeconds + SPACING.seconds) return;
    this.sampledAtSeconds = seconds;

    if (selected !== undefined && !trails.has(selected)) trails.set(selected, []);
    if (trails.size < MAX_TRAILS) {
      for (const slot of centralSlots(context, MAX_TRAILS)) {
        const id = motion.ids[slot];
        if (trails.size < MAX_TRAILS && !trails.has(id)) trails.set(id, []);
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
      if (points.length > MAX_TRAIL_POINTS) points.shift();
    }
  }
}

/** Whether the animal left a torus by one edge and came in by the other. */
function isWrap(from: Vector3, to: Vector3, { world: { terrain } }: TrailContext): boolean {
  return Math.abs(from.x - to.x) > terrain.width / 2 || Math.abs(from.z - to.z) > terrain.depth / 2;
}
