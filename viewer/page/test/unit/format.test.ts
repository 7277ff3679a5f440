import assert from "node:assert/strict";
import { test } from "node:test";

import { formatColour, formatDecimal, formatDuration, formatInstant } from "../../src/format";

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

test("instants keep their tenths through rounding", () => {
  assert.deepEqual([0.3, 648 * 0.1, 59.99].map(formatInstant), ["0:00.3", "1:04.8", "0:59.9"]);
});

test("decimals have no negative zero, and a dash for no number", () => {
  assert.deepEqual(
    [-0.01, -0.26, NaN].map((value) => formatDecimal(value, 1)),
    ["0.0", "-0.3", "–"],
  );
});
