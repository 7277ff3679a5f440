// The objects of a FIVE map, which never change.

import type { MapObjects, ObjectDetail } from "../../generated/ecotone/v1/scenery_pb";
import type { Scene } from "../../generated/ecotone/v1/viewer_pb";
import type { WorldInfo } from "../../generated/ecotone/v1/world_pb";

/** Columns indexed by an object's number. */
export class Objects {
  /** Indices into `Scene.prefabs`. */
  readonly prefabs: Uint32Array;
  /** x, y and z of each object's base, from the map's corner. */
  readonly positions: Float32Array;
  /** Only the objects that are rotated or named have an entry. */
  readonly details = new Map<number, ObjectDetail>();
  /** The side of the smallest square that holds all objects and is centred on the terrain. */
  span = 0;

  constructor(
    { objectCount }: Scene,
    private readonly info: WorldInfo,
  ) {
    this.prefabs = new Uint32Array(Number(objectCount));
    this.positions = new Float32Array(this.prefabs.length * 3);
  }

  apply({ first, prefabs, positions, details }: MapObjects): void {
    const corner = [this.info.originX, 0, this.info.originZ];
    this.prefabs.set(prefabs, Number(first));
    this.positions.set(
      positions.map((value, at) => value - corner[at % 3]),
      Number(first) * 3,
    );
    const middle = [this.info.originX + this.info.width / 2, 0, this.info.originZ + this.info.depth / 2];
    this.span = positions.reduce(
      (span, value, at) => Math.max(span, Math.abs(value - middle[at % 3]) * 2),
      this.span,
    );
    for (const detail of details) this.details.set(Number(detail.number), detail);
  }
}
