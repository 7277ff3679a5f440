import assert from "node:assert/strict";
import { test } from "node:test";

import { create } from "@bufbuild/protobuf";

import { SceneSchema } from "../../generated/ecotone/v1/viewer_pb";
import { WorldInfoSchema } from "../../generated/ecotone/v1/world_pb";
import { parseQuery } from "../../src/panels/search/matches";

const world = {
  info: create(WorldInfoSchema, { species: [{ name: "foxbat" }, { name: "Fox" }, { name: "rabbit" }] }),
  scene: create(SceneSchema, { causes: ["hunger", "eaten"] }),
};

test("a number is an id, with or without words before it", () => {
  const ids = ["12", " #12 ", "Fox 12", "tractor12", "0", "1".repeat(20)].map(
    (typed) => parseQuery(typed, world).id,
  );
  assert.deepEqual(ids, [12, 12, 12, undefined, undefined, undefined]);
});

test("a word finds the species that it begins, unless it is one's whole name", () => {
  const found = ["fo", "FOX", "foxes", "rabbits", "bit"].map((typed) => parseQuery(typed, world).species);
  assert.deepEqual(found, [[0, 1], [1], [1], [2], []]);
});

test("deaths are listed by species and by cause", () => {
  const { deaths, onlyDead } = parseQuery("hunger fox", world);
  assert.deepEqual([deaths, onlyDead], [{ species: "Fox", cause: "hunger" }, true]);
  assert.deepEqual(parseQuery("dead", world).deaths, { species: undefined, cause: undefined });
  assert.equal(parseQuery("tractor", world).deaths, undefined);
});
