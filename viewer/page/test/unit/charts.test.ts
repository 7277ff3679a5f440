import assert from "node:assert/strict";
import { test } from "node:test";

import { create } from "@bufbuild/protobuf";

import { CensusSchema, FlockMeasuresSchema, SceneSchema } from "../../generated/ecotone/v1/viewer_pb";
import { WorldInfoSchema } from "../../generated/ecotone/v1/world_pb";
import { History } from "../../src/model/history";
import { formatCsv } from "../../src/panels/charts/csv";
import * as data from "../../src/panels/charts/series";

function makeRun(): data.ChartSource {
  const species = [
    { name: "bird", traits: ["vision"] },
    { name: "fox", traits: ["speed", "vision"] },
  ];
  const samples = [
    {
      tick: 0n,
      animals: [9n, 4n],
      born: [0n, 0n],
      dead: [0n, 0n, 0n, 0n, 0n, 0n],
      traitMeans: [1, 1, 1],
      flocks: [{}],
    },
    {
      tick: 3n,
      animals: [6n, 0n],
      born: [2n, 1n],
      dead: [1n, 4n, 0n, 5n, 0n, 0n],
      traitMeans: [Math.fround(1.2), NaN, NaN],
      flocks: [{ tick: 3n, airborne: 6n, polarisation: 0.5, dispersion: 2, clusters: 1n, meanNeighbours: 3 }],
    },
  ].map((sample) => create(CensusSchema, sample));
  const history = new History();
  history.apply({ keyframe: true, history: samples, census: samples[1], flocks: [] });
  const info = create(WorldInfoSchema, { tickSeconds: 0.1, species });
  return { info, scene: create(SceneSchema, { causes: ["hunger", "eaten", "age"] }), history, flocks: [] };
}

const plotted = (series: data.Series[]) =>
  Object.fromEntries(series.map(({ name, values }) => [name, values]));

test("each chart plots its own part of the samples", () => {
  const run = makeRun();
  assert.deepEqual(plotted(data.populationSeries(run)), { bird: [9, 6], fox: [4, 0] });
  assert.deepEqual(plotted(data.deathSeries(run, [1])), { born: [0, 1], hunger: [0, 5] });
  assert.deepEqual(plotted(data.deathSeries(run, [0, 1])), { born: [0, 3], hunger: [0, 6], eaten: [0, 4] });
  assert.deepEqual(plotted(data.traitSeries(run, 1)), { speed: [1, NaN], vision: [1, NaN] });
  assert.deepEqual(plotted(data.flockSeries(run, 0)).polarisation, [NaN, 0.5]);
  assert.deepEqual(data.flockSeries(run, 1), []);
});

test("each table has every species, and blanks for what was not measured", () => {
  const run = makeRun();
  const lines = (table: typeof data.deathTable) => formatCsv(table(run)).trimEnd().split("\r\n");
  assert.deepEqual(lines(data.populationTable), ["tick,seconds,plant,bird,fox", "0,0,0,9,4", "3,0.3,0,6,0"]);
  assert.deepEqual(lines(data.deathTable).toSpliced(1, 2), [
    "tick,seconds,species,born,hunger,eaten,age",
    "3,0.3,bird,2,1,4,0",
    "3,0.3,fox,1,5,0,0",
  ]);
  assert.deepEqual(lines(data.traitTable), [
    "tick,seconds,species,vision,speed",
    "0,0,bird,1,",
    "0,0,fox,1,1",
    "3,0.3,bird,1.2,",
    "3,0.3,fox,,",
  ]);
  const lone = create(FlockMeasuresSchema, { tick: 5n, airborne: 1n, polarisation: 1, clusters: 1n });
  run.history.apply({ keyframe: false, history: [], flocks: [lone] });
  assert.deepEqual(lines(data.flockTable), [
    "tick,seconds,species,polarisation,dispersion,clusters,neighbours,airborne",
    "0,0,bird,,,0,,0",
    "3,0.3,bird,0.5,2,1,3,6",
    "5,0.5,bird,1,,1,0,1",
  ]);
  assert.deepEqual(plotted(data.flockSeries(run, 0)).dispersion, [NaN, 2, NaN]);
});

test("text never becomes a formula or another cell, and numbers stay numbers", () => {
  const row = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t1", 'a,"b"', "a;=1", "a\n=1", "a-b", -2];
  assert.equal(formatCsv([row]), `'=1+1,'+A1,'-A1,'@SUM(A1),' =1,"'\t1","a,""b""","a;=1","a\n=1",a-b,-2\r\n`);
});
