// Chooses the animals for an overlay that would be a tangle if it showed them all.

import { Nearest } from "../nearest";
import type { Drawing } from "./drawing";

const nearest = new Nearest();

/** The slots of up to `max` visible animals that are nearest to the camera's target, of one species or of any. */
export function centralSlots(
  { motion, lens }: Pick<Drawing, "motion" | "lens">,
  most: number,
  species?: number,
): number[] {
  const counts = (slot: number) =>
    motion.isVisible(slot) && (species === undefined || motion.species[slot] === species);
  nearest.measure(motion.positions, motion.slotCount, lens.target);
  const radius = nearest.radiusFor(most, (slot) => (counts(slot) ? 1 : 0));
  const slots = [];
  for (let slot = 0; slot < motion.slotCount; slot++)
    if (nearest.distances[slot] < radius && counts(slot)) slots.push(slot);
  return slots;
}
