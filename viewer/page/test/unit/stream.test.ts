import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";

import { Attribute } from "../../generated/ecotone/v1/viewer_pb";
import { decode } from "../../src/stream/decode";
import { FocusSender } from "../../src/stream/focus";
import { RecordSplitter } from "../../src/stream/records";
import { encodeFrame, frame } from "./fixtures";

test("records come out whole however the bytes are cut", () => {
  const bytes = Uint8Array.of(0, 0, 0, 0, 3, 7, 8, 9, 0, 0, 0, 0, 0, 2, 0, 0, 0, 1, 5, 1, 0, 0, 0, 0);
  for (let size = 1; size <= bytes.length; size++) {
    const splitter = new RecordSplitter();
    const records = [];
    for (let at = 0; at < bytes.length; at += size)
      records.push(...splitter.push(bytes.subarray(at, at + size)));
    const found = records.map(({ kind, payload }) => [kind, ...payload]);
    assert.deepEqual(found, [[0, 7, 8, 9], [0], [2, 5], [1]], `chunks of ${size}`);
  }
});

test("the fast path reads moves as they were written, and leaves the fields around them", () => {
  const dx = [0, -1, 64, -(2 ** 31), 2 ** 31 - 1];
  const dy = dx.toReversed();
  const dz = [1, 2, 3, 4, 5];
  const idGaps = [0n, 127n, 128n, 2n ** 32n, 2n ** 52n];
  const { moves, removedGaps, eatenGaps } = frame({
    removedGaps: [4n],
    moves: { idGaps, dx, dy, dz },
    eatenGaps: [9n],
  });
  assert.deepEqual([...moves.idGaps], idGaps.map(Number));
  assert.deepEqual([[...moves.dx], [...moves.dy], [...moves.dz]], [dx, dy, dz]);
  assert.deepEqual([[...removedGaps], eatenGaps], [[4], [9n]]);
});

test("the fast path reads arrivals, and the changes of several attributes", () => {
  const { arrivals, attributeChanges } = frame({
    arrivals: { idGaps: [7n], species: [3], flags: [33], x: [-300], y: [1], z: [300] },
    attributeChanges: [
      { attribute: Attribute.COAT, idGaps: [7n], values: [131] },
      { attribute: Attribute.VISION, idGaps: [1n, 6n], values: [0, 240] },
    ],
  });
  const { idGaps, species, flags, x, y, z } = arrivals;
  assert.deepEqual([...idGaps, ...species, ...flags, ...x, ...y, ...z], [7, 3, 33, -300, 1, 300]);
  assert.deepEqual(
    attributeChanges.map(({ attribute, idGaps, values }) => [attribute, ...idGaps, ...values]),
    [
      [Attribute.COAT, 7, 131],
      [Attribute.VISION, 1, 6, 0, 240],
    ],
  );
});

test("a burst of focus changes sends the first and the last, and a new stream starts with no planes", async () => {
  const sent: number[] = [];
  const lastSent = new EventEmitter();
  const focus = new FocusSender((_, { mostAnimals }) => {
    if (sent.push(mostAnimals) === 2) lastSent.emit("sent");
    return Promise.resolve();
  });
  focus.submit({ mostAnimals: 1 });
  focus.subscribed("a stream");
  for (const mostAnimals of [2, 3, 4]) focus.submit({ mostAnimals, planes: [{ offset: 1 }] });
  await once(lastSent, "sent");
  assert.deepEqual(sent, [2, 4]);
  const { mostAnimals, planes } = focus.restart();
  assert.deepEqual([mostAnimals, planes], [4, []]);
});

test("an unknown message is passed over, and a truncated one is an error", () => {
  assert.equal(decode(Uint8Array.of(0x7a, 0)).case, undefined);
  assert.throws(() => decode(encodeFrame({ removedGaps: [1n, 2n] }).subarray(0, -1)));
});
