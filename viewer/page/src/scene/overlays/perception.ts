// A circle round each animal, as wide as it sees.

import { Attribute } from "../../../generated/ecotone/v1/viewer_pb";
import { Flag } from "../../../generated/ecotone/v1/world_pb";
import { category } from "../palette";
import { centralSlots } from "./central";
import type { Drawing } from "./drawing";

export const MOST_CIRCLES = 100;

export function drawPerception(drawing: Drawing): void {
  const { world, motion, strokes } = drawing;
  const { positions, species, flags } = motion;
  for (const slot of centralSlots(drawing, MOST_CIRCLES)) {
    const radius = world.animals.attributes[Attribute.VISION][slot] / 10;
    const y = flags[slot] & Flag.AIRBORNE ? positions[slot * 3 + 1] : -Infinity;
    strokes
      .pen(category(species[slot]), 1.3, 0.7)
      .circle(positions[slot * 3], y, positions[slot * 3 + 2], radius);
  }
}
