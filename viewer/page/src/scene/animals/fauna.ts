// Draws the animals. For each render it chooses which are in view, how large they are and their level of detail.

import { type Color, Group } from "three";

import { Flag, type Species } from "../../../generated/ecotone/v1/world_pb";
import { clamp } from "../../clamp";
import type { Motion } from "../../model/motion";
import { sizeOf, type World } from "../../model/world";
import { Spot } from "../batch";
import type { Lens } from "../camera/lens";
import { assemble } from "../shapes";
import { Specks } from "../specks";
import type { Scheme } from "./colouring";
import { ContactShadows } from "./contact-shadows";
import { figureFor } from "./figures";
import { Troop } from "./troop";

const JUVENILE_SIZE = 0.6;
/** From these lengths on screen, an animal gets its full model (`near`), or a simple one (`far`) in place of a dot. */
const PIXELS = { near: 9, far: 3.5 };
const MOST_PER_SPECIES = { near: 3000, far: 30_000 };
/** Distant animals are enlarged to a length on screen within this range: the more there are, the shorter. */
const LEAST_PIXELS = { crowded: 1.5, sparse: 6 };
/** The square pixels that all enlarged animals of a species may cover together. */
const ENLARGED_AREA = 120_000;
/** The diameter of a dot that covers about as many pixels as a model of length 1. */
const SPECK_SIZE = 0.7;

interface Kind {
  near: Troop;
  far: Troop;
  size: number;
  leastPixels: number;
}

export class Fauna {
  readonly group = new Group();
  private readonly kinds: Kind[];
  private readonly specks: Specks;
  private readonly shadows: ContactShadows;
  private readonly spot = new Spot();

  constructor(
    private readonly world: World,
    daylight: Color,
  ) {
    this.kinds = world.info.species.map(toKind);
    this.specks = new Specks(daylight);
    this.shadows = new ContactShadows(world.terrain);
    this.group.add(this.shadows.mesh, this.specks.points);
    for (const { near, far } of this.kinds) this.group.add(near.mesh, far.mesh);
  }

  update(motion: Motion, lens: Lens, scheme: Scheme, enlarges: boolean): void {
    const { animals, inFocus } = this.world;
    const area = enlarges ? ENLARGED_AREA : 0;
    for (const [species, kind] of this.kinds.entries()) {
      const count = Math.min(inFocus.at(species) ?? Infinity, animals.count);
      kind.leastPixels = clamp(Math.sqrt(area / count), LEAST_PIXELS.crowded, LEAST_PIXELS.sparse);
    }
    this.fillBatches(motion, lens, scheme);
    for (const { near, far } of this.kinds) {
      near.commit(motion.pacer.runningMs / 1000);
      far.commit(motion.pacer.runningMs / 1000);
    }
    this.specks.fit(lens);
    this.specks.commit();
    this.shadows.commit();
  }

  private fillBatches(motion: Motion, lens: Lens, scheme: Scheme): void {
    const { positions, flags, species, slotCount } = motion;
    const { spot } = this;
    for (let slot = 0; slot < slotCount; slot++) {
      if (!motion.isVisible(slot)) continue;
      const kind = this.kinds[species[slot]];
      const x = positions[slot * 3];
      const y = positions[slot * 3 + 1];
      const z = positions[slot * 3 + 2];
      const pixelsPerTile = lens.pixelsPerTile(x, y, z, kind.size * 2);
      if (pixelsPerTile === 0) continue;

      const pixels = Math.max(kind.size * pixelsPerTile, kind.leastPixels);
      const size = (pixels / pixelsPerTile) * (flags[slot] & Flag.JUVENILE ? JUVENILE_SIZE : 1);
      const coat = scheme.colourOf(slot);
      spot.x = x;
      spot.y = y;
      spot.z = z;
      spot.size = size;
      if (pixels >= PIXELS.near && kind.near.count < MOST_PER_SPECIES.near) {
        this.addNear(kind, motion, slot, coat);
      } else if (pixels >= PIXELS.far && kind.far.count < MOST_PER_SPECIES.far) {
        kind.far.add(motion, slot, spot, coat);
      } else {
        spot.y += size * 0.4;
        spot.size *= SPECK_SIZE;
        this.specks.add(spot, coat);
      }
    }
  }

  private addNear({ near }: Kind, motion: Motion, slot: number, coat: Color): void {
    const { spot } = this;
    const ground = this.world.terrain.heightAt(spot.x, spot.z);
    // Interpolating between two frames can cut through a hill.
    spot.y = Math.max(spot.y, ground);
    near.add(motion, slot, spot, coat);
    if (spot.y - ground > spot.size * 4) return;
    spot.y = ground;
    this.shadows.add(spot);
  }
}

function toKind(species: Species): Kind {
  const figure = figureFor(species.looks?.shape ?? "");
  return {
    near: new Troop(assemble(figure.near()), figure),
    far: new Troop(assemble(figure.far()), figure),
    size: sizeOf(species),
    leastPixels: LEAST_PIXELS.sparse,
  };
}
