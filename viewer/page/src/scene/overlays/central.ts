// Chooses the animals for an overlay that would be a tangle if it showed them all.

import { Nearest } from "../nearest";
import type { Drawing } from "./drawing";

const nearest = new Nearest();

/** The slots of up to `most` visible animals: those nearest to what the camera looks at. */
export function centralSlots({ motion, lens }: Pick<Drawing, "motion" | "lens">, most: number): number[] {
  nearest.measure(motion.positions, motion.slotCount, lens.target);
  const radius = nearest.radiusFor(most, (slot) => (motion.isVisible(slot) ? 1 : 0));
  const slots = [];
  for (let slot = 0; slot < motion.slotCount; slot++)
    if (nearest.distances[slot] < radius && motion.isVisible(slot)) slots.push(slot);
  return slots;
}
