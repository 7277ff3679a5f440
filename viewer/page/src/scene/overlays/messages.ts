// An arc from each sender to each hearer, which thickens towards the hearer and fades as the world runs on.

import { Vector3 } from "three";

import type { Delivery } from "../../../generated/ecotone/v1/viewer_pb";
import type { Legend } from "../../state";
import { category, entry } from "../palette";
import type { Drawing } from "./drawing";

const MOST_ARCS = 400;
const MOST_TEXTS = 10;
const MOST_PERFORMATIVES = 10;
const LIFE_MS = 3000;
const STEPS = 14;

export class Messages {
  private recent: { delivery: Delivery; atMs: number; kind: number }[] = [];
  /** In the order in which they were first heard. */
  private readonly performatives: string[] = [];
  private leaps = 0;

  get legend(): Legend {
    const entries = this.performatives.map((name, kind) => entry(name, category(kind)));
    return { title: entries.length > 0 ? "Messages" : "Messages: none heard so far", entries };
  }

  /** Adds the messages of the latest frame. */
  hear({ world, motion: { pacer } }: Pick<Drawing, "world" | "motion">): void {
    const { performatives } = this;
    const living = this.recent.filter(
      ({ atMs }) => pacer.leaps === this.leaps && pacer.runningMs - atMs < LIFE_MS,
    );
    this.leaps = pacer.leaps;
    for (const delivery of world.messages) {
      const [performative] = delivery.text.split(/\W/, 1);
      if (!performatives.includes(performative) && performatives.length < MOST_PERFORMATIVES)
        performatives.push(performative);
      living.push({
        delivery,
        atMs: pacer.runningMs,
        kind: Math.max(performatives.indexOf(performative), 0),
      });
    }
    this.recent = living.slice(-MOST_ARCS);
  }

  draw({ motion, lens, strokes, labels }: Drawing): void {
    const from = new Vector3();
    const to = new Vector3();
    const point = new Vector3();
    const quoted = new Set<bigint>();
    for (const { delivery, atMs, kind } of this.recent) {
      const [sender, hearer] = [delivery.sender, delivery.hearer].map((id) => motion.slotOf(Number(id)));
      const opacity = Math.min(2 - (2 * (motion.pacer.runningMs - atMs)) / LIFE_MS, 1);
      if (sender === undefined || hearer === undefined || opacity <= 0) continue;
      from.fromArray(motion.positions, sender * 3).y += 0.5;
      to.fromArray(motion.positions, hearer * 3).y += 0.5;
      // An answer arches higher than its question, so that both are seen.
      const rise = from.distanceTo(to) * (0.12 + (kind % 5) * 0.05);
      const colour = category(kind);
      strokes.moveTo(from.x, from.y, from.z);
      for (let step = 1; step <= STEPS; step++) {
        const along = step / STEPS;
        point.lerpVectors(from, to, along).y += rise * 4 * along * (1 - along);
        strokes.pen(colour, 1 + along * 2.5, opacity).lineTo(point.x, point.y, point.z);
      }
      if (quoted.size === MOST_TEXTS || quoted.has(delivery.sender)) continue;
      if (lens.pixelsPerTile(from.x, from.y, from.z, 0) === 0) continue;
      quoted.add(delivery.sender);
      labels.add(lens, "note", delivery.text, from.x, from.y + 0.5, from.z);
    }
  }
}
