// A circle round each animal, as wide as it sees.

import { Attribute } from "../../../generated/ecotone/v1/viewer_pb";
import { Flag } from "../../../generated/ecotone/v1/world_pb";
import { categoryColour } from "../palette";
import { centralSlots } from "./central-animals";
import type { DrawContext } from "./draw-context";

/** The limit is for each species. */
export const MAX_CIRCLES = 12;

export function drawPerception(context: DrawContext): void {
  const { world, motion, lines } = context;
  const { positions, species, flags } = motion;
  for (const slot of world.info.species.flatMap((_, kind) => centralSlots(context, MAX_CIRCLES, kind))) {
    const radius = world.animals.attributes[Attribute.VISION][slot] / 10;
    const y = flags[slot] & Flag.AIRBORNE ? positions[slot * 3 + 1] : -Infinity;
    lines
      .setStyle(categoryColour(species[slot]), 1.6, 0.85)
      .circle(positions[slot * 3], y, positions[slot * 3 + 2], radius, 72);
    // A small ring tells whose circle it is.
    lines.circle(positions[slot * 3], y, positions[slot * 3 + 2], radius / 20, 12);
  }
}
