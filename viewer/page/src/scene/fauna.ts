// Decides, for each picture, which animals are drawn, how large and in what detail.

import { Color, Group } from "three";

import { Flag, type Species } from "../../generated/ecotone/v1/world_pb";
import type { Motion } from "../model/motion";
import type { World } from "../model/world";
import { ContactShadows } from "./contact-shadows";
import { figureFor } from "./figures";
import type { Lens } from "./lens";
import { assemble } from "./shapes";
import { Troop } from "./troop";

const JUVENILE_SIZE = 0.6;
/** An animal gets its full figure from this length on screen. */
const NEAR_PIXELS = 9;
const MOST_NEAR_PER_SPECIES = 3000;
/** Distant animals are enlarged to a length on screen within this range: the more there are, the shorter. */
const LEAST_PIXELS = { crowded: 1.5, sparse: 5 };
/** The square pixels that all enlarged animals may cover together. */
const ENLARGED_AREA = 150_000;

interface Kind {
  near: Troop;
  far: Troop;
  size: number;
  male: Color;
  female: Color;
}

export class Fauna {
  readonly group = new Group();
  private readonly kinds: Kind[];
  private readonly shadows: ContactShadows;

  constructor(private readonly world: World) {
    this.kinds = world.info.species.map(toKind);
    this.shadows = new ContactShadows(world.terrain);
    this.group.add(this.shadows.mesh, ...this.kinds.flatMap(({ near, far }) => [near.mesh, far.mesh]));
  }

  update(motion: Motion, lens: Lens): void {
    const { positions, flags, species, slotCount } = motion;
    const { crowded, sparse } = LEAST_PIXELS;
    const leastPixels = Math.min(Math.max(Math.sqrt(ENLARGED_AREA / slotCount), crowded), sparse);
    for (let slot = 0; slot < slotCount; slot++) {
      if (!motion.isVisible(slot)) continue;
      const kind = this.kinds[species[slot]];
      const x = positions[slot * 3];
      const y = positions[slot * 3 + 1];
      const z = positions[slot * 3 + 2];
      const pixelsPerTile = lens.pixelsPerTile(x, y, z, kind.size * 2);
      if (pixelsPerTile === 0) continue;

      const growth = flags[slot] & Flag.JUVENILE ? JUVENILE_SIZE : 1;
      const size = Math.max(kind.size, leastPixels / pixelsPerTile) * growth;
      const coat = flags[slot] & Flag.FEMALE ? kind.female : kind.male;
      if (kind.size * pixelsPerTile < NEAR_PIXELS || kind.near.count >= MOST_NEAR_PER_SPECIES) {
        kind.far.add(motion, slot, y, size, coat);
        continue;
      }
      // A glide between two frames can cut through a rise.
      const ground = this.world.terrain.heightAt(x, z);
      kind.near.add(motion, slot, Math.max(y, ground), size, coat);
      if (y - ground < size * 4) this.shadows.add(x, ground, z, size * 0.65);
    }
    for (const { near, far } of this.kinds) {
      near.commit(motion.runningMs / 1000);
      far.commit(motion.runningMs / 1000);
    }
    this.shadows.commit();
  }
}

function toKind({ looks }: Species): Kind {
  const figure = figureFor(looks?.shape ?? "");
  return {
    near: new Troop(assemble(figure.near()), figure),
    far: new Troop(assemble(figure.far()), figure),
    size: looks?.size ?? 1,
    male: new Color(looks?.maleColour ?? 0x888888),
    female: new Color(looks?.femaleColour ?? 0x888888),
  };
}
