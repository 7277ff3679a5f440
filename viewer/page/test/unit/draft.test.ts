import assert from "node:assert/strict";
import { test } from "node:test";

import { TerrainSource } from "../../generated/ecotone/v1/viewer_pb";
import { changesOf, EMPTY_DRAFT, fieldsOf, refusalOf } from "../../src/panels/control/draft";

const values = {
  "terrain.width": "300",
  "terrain.depth": "300",
  "terrain.scale": "60",
  "terrain.classes.water": "0.3",
  "terrain.classes.sand": "0.36",
  "species.fox.count": "4",
};
const fields = Object.values(fieldsOf(values, TerrainSource.NOISE)).flat();

test("a setting that the world ignores has no field", () => {
  const labels = (source: TerrainSource, more = {}) =>
    fieldsOf({ ...values, ...more }, source).terrain.map(({ label }) => label);
  assert.deepEqual(labels(TerrainSource.NOISE, { "map.fit": "true", "map.margin": "60" }), [
    "Margin",
    "Hill size",
    "Water level",
  ]);
  assert.deepEqual(labels(TerrainSource.HEIGHT_MAP), ["Width", "Depth", "Water level"]);
  assert.deepEqual(labels(TerrainSource.DRAWING), ["Water level"]);
});

test("only edits that change one of the scenario's fields are sent", () => {
  const edits = {
    "terrain.width": " 40 ",
    "terrain.depth": "300",
    "terrain.scale": "",
    "species.wolf.count": "1",
  };
  assert.deepEqual(changesOf({ ...EMPTY_DRAFT, edits, more: "\ntick=1\n" }, fields), [
    "terrain.width=40",
    "tick=1",
  ]);
});

test("a refusal names the field, and what it takes", () => {
  const cases = [
    [
      "terrain.width=x",
      '`terrain.width`: invalid type: string "x", expected a whole number from 0 up',
      "Width must be a whole number from 0 up.",
    ],
    [
      "terrain.width=16000",
      "`terrain.width` times `terrain.depth` is more than 9 tiles",
      "Width times Depth is more than 9 tiles.",
    ],
    [
      "terrain.classes.water=0.5",
      "`terrain.classes` must rise from water through sand and grass to mountain",
      "Water level must be from 0 to 0.36, where the sand ends.",
    ],
    [
      "species.fox.count=-1",
      "`species.fox.count`: invalid value: integer `-1`, expected a whole number from 0 up",
      "The number of fox founders must be a whole number from 0 up.",
    ],
    ["tock=1", "unknown key `tock`; did you mean `tick`?", "Unknown key `tock`; did you mean `tick`?"],
  ];
  for (const [change, problem, message] of cases)
    assert.deepEqual(refusalOf(`${change}: ${problem}`, ["seed=1", change], fields, values), {
      key: change.split("=")[0],
      message,
    });
});
