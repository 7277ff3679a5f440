// Decodes a `WatchResponse`. Moves are nearly all of the stream, and the general decoder is too slow for a
// large flock's, so they are cut out and read straight into typed arrays.

import { fromBinary } from "@bufbuild/protobuf";
import { BinaryReader } from "@bufbuild/protobuf/wire";

import {
  type Frame,
  FrameSchema,
  MovesSchema,
  type Scene,
  type TerrainRows,
  WatchResponseSchema,
} from "../../generated/ecotone/v1/viewer_pb";

export interface MoveColumns {
  idGaps: Float64Array;
  dx: Float64Array;
  dy: Float64Array;
  dz: Float64Array;
}

export type FramePart = Omit<Frame, "moves"> & { moves: MoveColumns };

export type Update =
  | { case: "scene"; value: Scene }
  | { case: "terrainRows"; value: TerrainRows }
  | { case: "frame"; value: FramePart }
  | { case: undefined };

const NOTHING = new Uint8Array();

export function decode(bytes: Uint8Array): Update {
  const frame = locate(bytes, WatchResponseSchema.field.frame.number);
  if (frame) return { case: "frame", value: decodeFrame(frame.content) };
  const { message } = fromBinary(WatchResponseSchema, bytes);
  return message.case === "frame" ? { case: undefined } : message;
}

function decodeFrame(bytes: Uint8Array): FramePart {
  const moves = locate(bytes, FrameSchema.field.moves.number);
  const column = (name: keyof MoveColumns) =>
    varints(locate(moves?.content ?? NOTHING, MovesSchema.field[name].number)?.content ?? NOTHING);
  const others = moves ? new Uint8Array(moves.before.length + moves.after.length) : bytes;
  if (moves) {
    others.set(moves.before);
    others.set(moves.after, moves.before.length);
  }
  return {
    ...fromBinary(FrameSchema, others),
    moves: {
      idGaps: column("idGaps"),
      dx: unzigzag(column("dx")),
      dy: unzigzag(column("dy")),
      dz: unzigzag(column("dz")),
    },
  };
}

/** Finds a length-delimited field. The relay encodes each message afresh: fields are packed and occur once. */
function locate(message: Uint8Array, fieldNumber: number) {
  const reader = new BinaryReader(message);
  while (reader.pos < reader.len) {
    const before = message.subarray(0, reader.pos);
    const [number, wireType] = reader.tag();
    if (number === fieldNumber) {
      const content = reader.bytes();
      return { before, content, after: message.subarray(reader.pos) };
    }
    reader.skip(wireType, number);
  }
  return undefined;
}

/** Exact up to 2^53, which no id reaches. */
function varints(bytes: Uint8Array): Float64Array {
  const values = new Float64Array(bytes.length);
  let count = 0;
  let value = 0;
  let weight = 1;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    value += (byte & 0x7f) * weight;
    weight *= 0x80;
    if (byte < 0x80) {
      values[count++] = value;
      value = 0;
      weight = 1;
    }
  }
  return values.subarray(0, count);
}

function unzigzag(values: Float64Array): Float64Array {
  for (let at = 0; at < values.length; at++) values[at] = (values[at] >>> 1) ^ -(values[at] & 1);
  return values;
}
