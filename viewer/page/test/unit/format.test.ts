import assert from "node:assert/strict";
import { test } from "node:test";

import { formatColour, formatDuration } from "../../src/panels/format";

test("durations gain hours only when they need them", () => {
  assert.deepEqual([0, 59.9, 90 * 0.7, 3600, 90_061].map(formatDuration), [
    "0:00",
    "0:59",
    "1:03",
    "1:00:00",
    "25:01:01",
  ]);
});

test("colours keep their leading zeros", () => {
  assert.equal(formatColour(0x0000ff), "#0000ff");
});
