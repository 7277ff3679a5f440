// Decodes a `WatchResponse`. The columns about animals are nearly all of the stream, and the general decoder is too
// slow for a large flock's, so they are cut out and read straight into typed arrays.

import { type DescField, type DescMessage, fromBinary, ScalarType } from "@bufbuild/protobuf";
import { BinaryReader } from "@bufbuild/protobuf/wire";

import {
  ArrivalsSchema,
  type Attribute,
  AttributeChangesSchema,
  FlagChangesSchema,
  type Frame,
  FrameSchema,
  MovesSchema,
  type WatchResponse,
  WatchResponseSchema,
} from "../../generated/ecotone/v1/viewer_pb";

type Columns<Name extends string> = Record<Name, Float64Array>;

interface AnimalColumns {
  removedGaps: Float64Array;
  arrivals: Columns<"idGaps" | "species" | "flags" | "x" | "y" | "z" | "headings">;
  moves: Columns<"idGaps" | "dx" | "dy" | "dz">;
  flagChanges: Columns<"idGaps" | "flags">;
  attributeChanges: (Columns<"idGaps" | "values"> & { attribute: Attribute })[];
}

export type FramePart = Omit<Frame, keyof AnimalColumns> & AnimalColumns;

export type Update =
  Exclude<WatchResponse["message"], { case: "frame" }> | { case: "frame"; value: FramePart };

const EMPTY = new Uint8Array();

export function decode(bytes: Uint8Array): Update {
  const frame = splitFields(bytes, [WatchResponseSchema.field.frame]).contents[0].at(0);
  if (frame) return { case: "frame", value: decodeFrame(frame) };
  const { message } = fromBinary(WatchResponseSchema, bytes);
  return message.case === "frame" ? { case: undefined } : message;
}

function decodeFrame(bytes: Uint8Array): FramePart {
  const { removedGaps, arrivals, moves, flagChanges, attributeChanges } = FrameSchema.field;
  const { contents, rest } = splitFields(bytes, [
    removedGaps,
    arrivals,
    moves,
    flagChanges,
    attributeChanges,
  ]);
  const [removed, arrived, moved, flagged] = contents.map((found) => found.at(0) ?? EMPTY);
  const { idGaps, values } = AttributeChangesSchema.field;
  return {
    ...fromBinary(FrameSchema, rest),
    removedGaps: varints(removed),
    arrivals: columns(ArrivalsSchema, arrived),
    moves: columns(MovesSchema, moved),
    flagChanges: columns(FlagChangesSchema, flagged),
    attributeChanges: contents[4].map((changes) => ({
      ...columns(AttributeChangesSchema, changes),
      attribute: fromBinary(AttributeChangesSchema, splitFields(changes, [idGaps, values]).rest).attribute,
    })),
  };
}

/** Decodes every list of a message whose lists all hold integers. The relay packs each list, so it occurs only once. */
function columns<Name extends string>(
  schema: DescMessage & { field: Record<Name, DescField> },
  bytes: Uint8Array,
) {
  const lists = schema.fields.filter((field) => field.fieldKind === "list");
  const { contents } = splitFields(bytes, lists);
  const entries = lists.map(({ localName, scalar }, place) => {
    const values = varints(contents[place].at(0) ?? EMPTY);
    return [localName, scalar === ScalarType.SINT32 ? unzigzag(values) : values];
  });
  return Object.fromEntries(entries) as Columns<Name>;
}

/** Splits a message into the occurrences of some length-delimited fields, and a message of all its other fields. */
function splitFields(message: Uint8Array, fields: DescField[]) {
  const contents = fields.map((): Uint8Array[] => []);
  const others: Uint8Array[] = [];
  const reader = new BinaryReader(message);
  while (reader.pos < reader.len) {
    const start = reader.pos;
    const [number, wireType] = reader.tag();
    const place = fields.findIndex((field) => field.number === number);
    if (place >= 0) {
      contents[place].push(reader.bytes());
    } else {
      reader.skip(wireType, number);
      others.push(message.subarray(start, reader.pos));
    }
  }
  const rest = new Uint8Array(others.reduce((length, other) => length + other.length, 0));
  let filled = 0;
  for (const other of others) {
    rest.set(other, filled);
    filled += other.length;
  }
  return { contents, rest };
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
