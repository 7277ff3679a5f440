// The page's copy of one run. It knows nothing of drawing, clocks or the network.

import type { Scene } from "../../generated/ecotone/v1/viewer_pb";
import type { WorldInfo } from "../../generated/ecotone/v1/world_pb";
import type { FramePart } from "../stream/decode";
import { Animals } from "./animals";
import { forEachInGaps } from "./columns";
import { History } from "./history";
import { Terrain } from "./terrain";

export class World {
  readonly info: WorldInfo;
  readonly positionUnit: number;
  readonly terrain: Terrain;
  readonly animals = new Animals();
  readonly history = new History();
  /** The tiles that have a plant. */
  readonly plants = new Set<number>();
  tick = 0;
  private changedPlants = new Set<number>();

  constructor(scene: Scene) {
    if (!scene.world) throw new Error("the scene describes no world");
    this.info = scene.world;
    this.positionUnit = scene.positionUnit;
    this.terrain = new Terrain(scene, scene.world);
  }

  apply(part: FramePart): void {
    this.tick = Number(part.moment?.tick ?? this.tick);
    this.animals.apply(part);
    this.history.apply(part);
    if (part.keyframe) {
      for (const tile of this.plants) this.changedPlants.add(tile);
      this.plants.clear();
    }
    forEachInGaps(part.eatenGaps, (tile) => {
      this.plants.delete(tile);
      this.changedPlants.add(tile);
    });
    forEachInGaps(part.sproutedGaps, (tile) => {
      this.plants.add(tile);
      this.changedPlants.add(tile);
    });
  }

  /** The tiles that may have gained or lost a plant since the last call. */
  takeChangedPlants(): Set<number> {
    const changed = this.changedPlants;
    this.changedPlants = new Set();
    return changed;
  }
}
