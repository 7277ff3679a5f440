// Draws the animals. For each render it chooses which are in view, how large they are and their level of detail.

import { type Color, Group } from "three";

import { Flag, type Species } from "../../../generated/ecotone/v1/world_pb";
import { clamp } from "../../clamp";
import type { Motion } from "../../model/motion";
import { sizeOf, type World } from "../../model/world";
import { Placement } from "../batch";
import type { Projection } from "../camera/projection";
import { Dots } from "../dots";
import { assemble } from "../shapes";
import { AnimalBatch } from "./animal-batch";
import { animalModelFor } from "./animal-models";
import type { ColourScheme } from "./colouring";
import { ContactShadows } from "./contact-shadows";

const JUVENILE_SIZE = 0.6;
/** From these lengths on screen, an animal gets its full model (`near`), or a simple one (`far`) in place of a dot. */
const PIXELS = { near: 9, far: 3.5 };
const MAX_PER_SPECIES = { near: 3000, far: 30_000 };
/** Distant animals are enlarged to a length on screen within this range: the more there are, the shorter. */
const MIN_PIXELS = { crowded: 1.5, sparse: 6 };
/** The square pixels that all enlarged animals of a species may cover together. */
const ENLARGED_AREA = 120_000;
/** The diameter of a dot that covers about as many pixels as a model of length 1. */
const DOT_SIZE = 0.7;

interface SpeciesBatches {
  near: AnimalBatch;
  far: AnimalBatch;
  size: number;
  minPixels: number;
}

export class AnimalRenderer {
  readonly group = new Group();
  private readonly batchesBySpecies: SpeciesBatches[];
  private readonly dots: Dots;
  private readonly shadows: ContactShadows;
  private readonly placement = new Placement();

  constructor(
    private readonly world: World,
    daylight: Color,
  ) {
    this.batchesBySpecies = world.info.species.map(createBatches);
    this.dots = new Dots(daylight);
    this.shadows = new ContactShadows(world.terrain);
    this.group.add(this.shadows.mesh, this.dots.points);
    for (const { near, far } of this.batchesBySpecies) this.group.add(near.mesh, far.mesh);
  }

  update(motion: Motion, projection: Projection, scheme: ColourScheme, enlarges: boolean): void {
    const { animals, inFocus } = this.world;
    const area = enlarges ? ENLARGED_AREA : 0;
    for (const [species, batches] of this.batchesBySpecies.entries()) {
      const count = Math.min(inFocus.at(species) ?? Infinity, animals.count);
      batches.minPixels = clamp(Math.sqrt(area / count), MIN_PIXELS.crowded, MIN_PIXELS.sparse);
    }
    this.fillBatches(motion, projection, scheme);
    for (const { near, far } of this.batchesBySpecies) {
      near.commit(motion.timer.runningMs / 1000);
      far.commit(motion.timer.runningMs / 1000);
    }
    this.dots.fit(projection);
    this.dots.commit();
    this.shadows.commit();
  }

  private fillBatches(motion: Motion, projection: Projection, scheme: ColourScheme): void {
    const { positions, flags, species, slotCount } = motion;
    const { placement } = this;
    for (let slot = 0; slot < slotCount; slot++) {
      if (!motion.isVisible(slot)) continue;
      const batches = this.batchesBySpecies[species[slot]];
      const x = positions[slot * 3];
      const y = positions[slot * 3 + 1];
      const z = positions[slot * 3 + 2];
      const pixelsPerTile = projection.pixelsPerTile(x, y, z, batches.size * 2);
      if (pixelsPerTile === 0) continue;

      const pixels = Math.max(batches.size * pixelsPerTile, batches.minPixels);
      const size = (pixels / pixelsPerTile) * (flags[slot] & Flag.JUVENILE ? JUVENILE_SIZE : 1);
      const coat = scheme.colourOf(slot);
      placement.x = x;
      placement.y = y;
      placement.z = z;
      placement.size = size;
      if (pixels >= PIXELS.near && batches.near.count < MAX_PER_SPECIES.near) {
        this.addNear(batches, motion, slot, coat);
      } else if (pixels >= PIXELS.far && batches.far.count < MAX_PER_SPECIES.far) {
        batches.far.add(motion, slot, placement, coat);
      } else {
        placement.y += size * 0.4;
        placement.size *= DOT_SIZE;
        this.dots.add(placement, coat);
      }
    }
  }

  private addNear({ near }: SpeciesBatches, motion: Motion, slot: number, coat: Color): void {
    const { placement } = this;
    const ground = this.world.terrain.heightAt(placement.x, placement.z);
    // Interpolating between two frames can cut through a hill.
    placement.y = Math.max(placement.y, ground);
    near.add(motion, slot, placement, coat);
    if (placement.y - ground > placement.size * 4) return;
    placement.y = ground;
    this.shadows.add(placement);
  }
}

function createBatches(species: Species): SpeciesBatches {
  const model = animalModelFor(species.looks?.shape ?? "");
  return {
    near: new AnimalBatch(assemble(model.near()), model),
    far: new AnimalBatch(assemble(model.far()), model),
    size: sizeOf(species),
    minPixels: MIN_PIXELS.sparse,
  };
}
