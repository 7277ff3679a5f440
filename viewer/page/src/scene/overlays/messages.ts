// An arc from each sender to each hearer, which thickens towards the hearer and fades as the world runs on.

import { Vector3 } from "three";

import type { Delivery } from "../../../generated/ecotone/v1/viewer_pb";
import type { Legend } from "../../state";
import { categoryColour, legendEntry } from "../palette";
import type { DrawContext } from "./draw-context";

const MAX_ARCS = 400;
const MAX_QUOTES = 10;
const MAX_PERFORMATIVES = 10;
const LIFE_MS = 3000;
const STEPS = 14;

export class MessageArcs {
  private recent: { delivery: Delivery; atMs: number; kind: number }[] = [];
  /** In the order in which they were first heard. */
  private readonly performatives: string[] = [];
  private seekCount = 0;

  get legend(): Legend {
    const entries = this.performatives.map((name, kind) => legendEntry(name, categoryColour(kind)));
    return { title: entries.length > 0 ? "Messages" : "Messages: none heard so far", entries };
  }

  /** Adds the messages of the latest frame. */
  addFrame({ world, motion: { timer } }: Pick<DrawContext, "world" | "motion">): void {
    const { performatives } = this;
    const living = this.recent.filter(
      ({ atMs }) => timer.seekCount === this.seekCount && timer.runningMs - atMs < LIFE_MS,
    );
    this.seekCount = timer.seekCount;
    for (const delivery of world.messages) {
      const [performative] = delivery.text.split(/\W/, 1);
      if (!performatives.includes(performative) && performatives.length < MAX_PERFORMATIVES)
        performatives.push(performative);
      living.push({
        delivery,
        atMs: timer.runningMs,
        kind: Math.max(performatives.indexOf(performative), 0),
      });
    }
    this.recent = living.slice(-MAX_ARCS);
  }

  draw({ motion, projection, lines, labels }: DrawContext): void {
    const from = new Vector3();
    const to = new Vector3();
    const point = new Vector3();
    const quoted = new Set<bigint>();
    for (const { delivery, atMs, kind } of this.recent) {
      const [sender, hearer] = [delivery.sender, delivery.hearer].map((id) => motion.slotOf(Number(id)));
      const opacity = Math.min(2 - (2 * (motion.timer.runningMs - atMs)) / LIFE_MS, 1);
      if (sender === undefined || hearer === undefined || opacity <= 0) continue;
      from.fromArray(motion.positions, sender * 3).y += 0.5;
      to.fromArray(motion.positions, hearer * 3).y += 0.5;
      // An answer arches higher than its question, so that both are seen.
      const rise = from.distanceTo(to) * (0.12 + (kind % 5) * 0.05);
      const colour = categoryColour(kind);
      lines.moveTo(from.x, from.y, from.z);
      for (let step = 1; step <= STEPS; step++) {
        const along = step / STEPS;
        point.lerpVectors(from, to, along).y += rise * 4 * along * (1 - along);
        lines.setStyle(colour, 1 + along * 2.5, opacity).lineTo(point.x, point.y, point.z);
      }
      if (quoted.size === MAX_QUOTES || quoted.has(delivery.sender)) continue;
      if (projection.pixelsPerTile(from.x, from.y, from.z, 0) === 0) continue;
      quoted.add(delivery.sender);
      labels.add(projection, "note", delivery.text, from.x, from.y + 0.5, from.z);
    }
  }
}
