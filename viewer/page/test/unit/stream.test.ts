import assert from "node:assert/strict";
import { test } from "node:test";

import { decode } from "../../src/stream/decode";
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
  const [dy, dz] = [dx.toReversed(), [1, 2, 3, 4, 5]];
  const idGaps = [0n, 127n, 128n, 2n ** 32n, 2n ** 52n];
  const { moves, removedGaps, eatenGaps } = frame({
    removedGaps: [4n],
    moves: { idGaps, dx, dy, dz },
    eatenGaps: [9n],
  });
  assert.deepEqual([...moves.idGaps], idGaps.map(Number));
  assert.deepEqual([[...moves.dx], [...moves.dy], [...moves.dz]], [dx, dy, dz]);
  assert.deepEqual([removedGaps, eatenGaps], [[4n], [9n]]);
});

test("an unknown message is passed over, and a truncated one is an error", () => {
  assert.equal(decode(Uint8Array.of(0x7a, 0)).case, undefined);
  assert.throws(() => decode(encodeFrame({ removedGaps: [1n, 2n] }).subarray(0, -1)));
});
