import assert from "node:assert/strict";
import { test } from "node:test";

import { create, type MessageInitShape } from "@bufbuild/protobuf";

import { CensusSchema, FlockMeasuresSchema } from "../../generated/ecotone/v1/viewer_pb";
import { History, type HistoryPart, MAX_SAMPLES } from "../../src/model/history";

const census = (tick: number, rest: MessageInitShape<typeof CensusSchema> = {}) =>
  Object.assign(create(CensusSchema, rest), { tick: BigInt(tick) });
const flock = (tick: number, species: number) => create(FlockMeasuresSchema, { tick: BigInt(tick), species });
const part = (rest: Partial<HistoryPart>): HistoryPart => ({
  keyframe: false,
  history: [],
  flocks: [],
  ...rest,
});
const ticksOf = (samples: readonly { tick: bigint }[]) => samples.map(({ tick }) => Number(tick));

test("the history ends at the present, and starts again at a keyframe", () => {
  const history = new History();
  history.apply(part({ keyframe: true, history: [census(0), census(10)], census: census(10) }));
  history.apply(part({ census: census(13) }));
  history.apply(part({ census: census(14) }));
  assert.deepEqual(ticksOf(history.censuses), [0, 10, 14]);
  history.apply(part({ keyframe: true, history: [census(0), census(20)], census: census(21) }));
  assert.deepEqual(ticksOf(history.censuses), [0, 20, 21]);
});

test("a recording keeps the samples after the tick on show", () => {
  const history = new History();
  const samples = [0, 10, 20].map((tick) => census(tick, { flocks: [flock(tick, 0)] }));
  history.apply(part({ keyframe: true, history: samples, census: census(5), flocks: [flock(5, 0)] }));
  assert.deepEqual(ticksOf(history.censuses), [0, 10, 20]);
  assert.deepEqual(ticksOf(history.flocks(0)), [0, 10, 20]);
  assert.equal(history.present?.tick, 5n);
});

test("a long run is thinned evenly, and its rare traits and flocks are not lost", () => {
  const history = new History();
  const last = MAX_SAMPLES * 20;
  for (let tick = 0; tick <= last; tick++) {
    const rare = tick % 1000 === 7 ? { traitMeans: [1], flocks: [flock(tick, 2)] } : {};
    history.apply(part({ history: [census(tick, rare)], census: census(tick) }));
  }
  const ticks = ticksOf(history.censuses);
  assert.ok(ticks.length > MAX_SAMPLES / 2 && ticks.length <= MAX_SAMPLES + 1);
  assert.deepEqual([ticks[0], ticks.at(-1)], [0, last]);
  assert.deepEqual([...new Set(ticks.slice(1).map((tick, at) => tick - ticks[at]))], [32]);
  assert.equal(history.traits.length, 41);
  assert.equal(history.flocks(2).length, 41);
});
