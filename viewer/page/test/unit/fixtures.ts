// Messages for the tests, which take the way that real ones do: through the wire format.

import assert from "node:assert/strict";

import { create, type MessageInitShape, toBinary } from "@bufbuild/protobuf";

import { type FrameSchema, SceneSchema, WatchResponseSchema } from "../../generated/ecotone/v1/viewer_pb";
import { World } from "../../src/model/world";
import { decode, type FramePart } from "../../src/stream/decode";

export function encodeFrame(value: MessageInitShape<typeof FrameSchema>): Uint8Array {
  return toBinary(WatchResponseSchema, create(WatchResponseSchema, { message: { case: "frame", value } }));
}

export function frame(value: MessageInitShape<typeof FrameSchema>): FramePart {
  const update = decode(encodeFrame(value));
  assert.ok(update.case === "frame");
  return update.value;
}

/** Animals of the first species, on the line z = 0. */
export function arrivals(idGaps: bigint[], x: number[], flags = 0) {
  const zeros = x.map(() => 0);
  return { idGaps, species: zeros, flags: x.map(() => flags), x, y: zeros, z: zeros };
}

/** Its south-west corner is at (-10, -20), and a position unit is half a tile. */
export function emptyWorld({
  width = 100,
  depth = 100,
  stepped = false,
  recorded = false,
  objectCount = 0n,
} = {}): World {
  const species = [{ name: "rabbit", looks: { maleColour: 0x606060, femaleColour: 0xd0d0d0, size: 1 } }];
  const world = { originX: -10, originZ: -20, width, depth, tickSeconds: 0.1, species };
  const timeline = recorded ? {} : undefined;
  return new World(
    create(SceneSchema, { world, stepped, timeline, objectCount, positionUnit: 0.5, heightUnit: 0.5 }),
  );
}
