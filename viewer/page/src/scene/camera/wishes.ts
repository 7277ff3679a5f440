// Works out the `Focus` for a picture: what is in view or soon may be, and what the overlays need to know.

import { type Plane, Vector3 } from "three";

import { Attribute } from "../../../generated/ecotone/v1/viewer_pb";
import type { WorldInfo } from "../../../generated/ecotone/v1/world_pb";
import type { Pose, Store } from "../../state";
import type { Wish } from "../../stream/focus";
import { ATTRIBUTE_OF } from "../animals/colouring";
import type { Lens } from "./lens";
import { difference } from "./pose";

/** The focus is this many times as wide as the view, and then this many tiles wider on each side. */
const WIDENING = 1.35;
const MARGIN = 10;
/** It is moved when the camera has gone this far, as a `difference`, which is well within that margin. */
const STALE = 0.06;

export class Wishes {
  private framed: { pose: Pose; aspect: number; planes: Plane[]; eye: Vector3 } | undefined;

  constructor(
    private readonly store: Store,
    private readonly info: WorldInfo,
  ) {}

  /** With `everywhere` it asks for animals out of view too. */
  wishFor(lens: Lens, pose: Pose, mostAnimals: number, everywhere: boolean): Wish {
    const { store } = this;
    const aspect = lens.width / lens.height;
    if (this.framed?.aspect !== aspect || difference(this.framed.pose, pose) > STALE) {
      const origin = new Vector3(this.info.originX, 0, this.info.originZ);
      const planes = lens.planes(WIDENING).map((plane) => plane.translate(origin));
      this.framed = { pose, aspect, planes, eye: origin.add(lens.eye) };
    }
    const { planes, eye } = this.framed;
    const [selection, overlays] = [store.get("selection"), store.get("overlays")];
    const attributes = [
      ATTRIBUTE_OF[store.get("colourBy")],
      overlays.has("perception") ? Attribute.VISION : undefined,
    ];
    const sides = planes.map(({ normal: { x, y, z }, constant }) => ({
      normal: { x, y, z },
      offset: constant + MARGIN,
    }));
    return {
      planes: everywhere || store.get("searching") ? [] : sides,
      mostAnimals,
      eye: { x: eye.x, y: eye.y, z: eye.z },
      pinned: selection?.kind === "animal" ? [BigInt(selection.id)] : [],
      attributes: attributes.filter((attribute) => attribute !== undefined),
      messages: overlays.has("messages"),
    };
  }
}
