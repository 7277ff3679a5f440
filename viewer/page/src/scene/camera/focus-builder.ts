// Builds the `Focus` to ask the server for: what is in view or soon may be, and what the overlays need.

import { type Plane, Vector3 } from "three";

import { Attribute } from "../../../generated/ecotone/v1/viewer_pb";
import type { WorldInfo } from "../../../generated/ecotone/v1/world_pb";
import type { Pose, Store } from "../../state";
import type { FocusInit } from "../../stream/focus";
import { ATTRIBUTE_OF } from "../animals/colouring";
import { poseDifference } from "./pose";
import type { Projection } from "./projection";

/** The focus is this many times as wide as the view, and then this many tiles wider on each side. */
const WIDENING = 1.35;
const MARGIN = 10;
/** The planes are rebuilt when the camera has moved this far, as a `poseDifference`. That is well within the margin. */
const REBUILD_DIFFERENCE = 0.06;

export class FocusBuilder {
  private framed: { pose: Pose; aspect: number; planes: Plane[]; eye: Vector3 } | undefined;

  constructor(
    private readonly store: Store,
    private readonly info: WorldInfo,
  ) {}

  /** With `everywhere`, the focus includes animals that are out of view. */
  focusFor(projection: Projection, pose: Pose, mostAnimals: number, everywhere: boolean): FocusInit {
    const { store } = this;
    const aspect = projection.width / projection.height;
    if (this.framed?.aspect !== aspect || poseDifference(this.framed.pose, pose) > REBUILD_DIFFERENCE) {
      const origin = new Vector3(this.info.originX, 0, this.info.originZ);
      const planes = projection.planes(WIDENING).map((plane) => plane.translate(origin));
      this.framed = { pose, aspect, planes, eye: origin.add(projection.eye) };
    }
    const { planes, eye } = this.framed;
    const selection = store.get("selection");
    const overlays = store.get("overlays");
    const attributes: Attribute[] = [];
    const colourAttribute = ATTRIBUTE_OF[store.get("colourBy")];
    if (colourAttribute !== undefined) attributes.push(colourAttribute);
    if (overlays.has("perception")) attributes.push(Attribute.VISION);
    const sides = planes.map(({ normal: { x, y, z }, constant }) => ({
      normal: { x, y, z },
      offset: constant + MARGIN,
    }));
    return {
      planes: everywhere || store.get("searching") ? [] : sides,
      mostAnimals,
      eye: { x: eye.x, y: eye.y, z: eye.z },
      pinned: selection?.kind === "animal" ? [BigInt(selection.id)] : [],
      attributes,
      messages: overlays.has("messages"),
    };
  }
}
