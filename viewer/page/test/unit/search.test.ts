import assert from "node:assert/strict";
import { test } from "node:test";

import { create } from "@bufbuild/protobuf";

import { MapObjectsSchema } from "../../generated/ecotone/v1/scenery_pb";
import { SceneSchema } from "../../generated/ecotone/v1/viewer_pb";
import { WorldInfoSchema } from "../../generated/ecotone/v1/world_pb";
import { World } from "../../src/model/world";
import { describeNoMatch, findMatches } from "../../src/panels/search/matches";
import { parseQuery } from "../../src/panels/search/query";

const world = {
  info: create(WorldInfoSchema, { species: [{ name: "foxbat" }, { name: "Fox" }, { name: "rabbit" }] }),
  scene: create(SceneSchema, { causes: ["hunger", "eaten"] }),
};

test("a number is an id, by itself or after a species", () => {
  const ids = ["12", " #12 ", "Fox 12", "tractor12", "spawner 1", "0", "1".repeat(20)].map(
    (typed) => parseQuery(typed, world).id,
  );
  assert.deepEqual(ids, [12, 12, 12, undefined, undefined, undefined, undefined]);
});

test("a word finds the species that it begins, unless it is one's whole name", () => {
  const found = ["fo", "FOX", "foxes", "rabbits", "bit"].map((typed) => parseQuery(typed, world).species);
  assert.deepEqual(found, [[0, 1], [1], [1], [2], []]);
});

test("deaths are listed by species, by cause and by killer", () => {
  const filters = {
    "hunger fox": ["Fox", "hunger", undefined],
    "foxes died of hunger": ["Fox", "hunger", undefined],
    "starved rabbit": ["rabbit", "hunger", undefined],
    dead: [undefined, undefined, undefined],
    "eaten by fox": [undefined, "eaten", "Fox"],
    "rabbits killed by a fox": ["rabbit", "eaten", "Fox"],
  };
  for (const [typed, [species, cause, killerSpecies]] of Object.entries(filters)) {
    const { deaths, onlyDead } = parseQuery(typed, world);
    assert.deepEqual([deaths, onlyDead], [{ species, cause, killerSpecies }, true], typed);
  }
  for (const typed of ["tractor", "eaten by tractor"])
    assert.equal(parseQuery(typed, world).deaths, undefined);
});

function orchard(): World {
  const info = create(WorldInfoSchema, { ...world.info, originX: -10, width: 4, depth: 4 });
  const prefabs = [{ name: "Tree" }, { name: "Spawner" }];
  const run = new World(create(SceneSchema, { world: info, prefabs, objectCount: 3n, timeline: {} }));
  const details = [
    { number: 1n, name: "Spawner 10" },
    { number: 2n, name: "Spawner 1" },
  ];
  run.objects.apply(
    create(MapObjectsSchema, { prefabs: [0, 1, 1], positions: [1, 0, 2, 3, 0, 4, 5, 0, 6], details }),
  );
  return run;
}

test("a species and a number find only an animal of that species", () => {
  const run = orchard();
  const query = parseQuery("fox 12", run);
  const names = (species?: string) => findMatches(query, run, species).map(({ name }) => name);
  assert.deepEqual([names("Fox"), names("rabbit"), names()], [["Fox 12"], [], []]);
});

test("objects are found by their own names and by their kinds", () => {
  const run = orchard();
  const found = (typed: string) =>
    findMatches(parseQuery(typed, run), run).map(({ name, leadsTo }) => [name, leadsTo]);
  assert.deepEqual(found("spawner 1"), [
    ["Spawner 1", { kind: "place", x: 5, y: 0, z: 6 }],
    ["Spawner 10", { kind: "place", x: 3, y: 0, z: 4 }],
  ]);
  assert.deepEqual(found("tree"), [["Tree", { kind: "place", x: 1, y: 0, z: 2 }]]);
});

test("a search for deaths that there were none of says so", () => {
  const run = orchard();
  assert.equal(describeNoMatch(parseQuery("dead rabbit", run), run), "No rabbit has died in this recording.");
});
