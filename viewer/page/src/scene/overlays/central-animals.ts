// Chooses the animals for an overlay that would be a tangle if it showed them all.

import { DistanceHistogram } from "../nearest";
import type { DrawContext } from "./draw-context";

const nearest = new DistanceHistogram();

/** The slots of up to `max` visible animals that are nearest to the camera's target, of one species or of any. */
export function centralSlots(
  { motion, projection }: Pick<DrawContext, "motion" | "projection">,
  max: number,
  species?: number,
): number[] {
  const counts = (slot: number) =>
    motion.isVisible(slot) && (species === undefined || motion.species[slot] === species);
  nearest.measure(motion.positions, motion.slotCount, projection.target);
  const radius = nearest.radiusFor(max, (slot) => (counts(slot) ? 1 : 0));
  const slots = [];
  for (let slot = 0; slot < motion.slotCount; slot++)
    if (nearest.distances[slot] < radius && counts(slot)) slots.push(slot);
  return slots;
}
