import assert from "node:assert/strict";
import { test } from "node:test";

import { VACANT } from "../../src/model/animals";
import { MOST_SAMPLES } from "../../src/model/history";
import type { World } from "../../src/model/world";
import { arrivals, emptyWorld, frame } from "./fixtures";

/** The x of each animal, by id. */
function places({ animals }: World): Record<number, number> {
  const slots = [...animals.ids.subarray(0, animals.slotCount).entries()].filter(([, id]) => id !== VACANT);
  return Object.fromEntries(slots.map(([slot, id]) => [id, animals.positions[slot * 3]]));
}

test("deltas remove, add, move and change animals", () => {
  const world = emptyWorld();
  world.apply(frame({ keyframe: true, arrivals: arrivals([3n, 2n, 4n], [10, 20, 30]) }));
  world.apply(
    frame({
      removedGaps: [5n],
      arrivals: arrivals([12n], [40]),
      moves: { idGaps: [3n, 6n], dx: [-1, 2], dy: [0, 0], dz: [0, 0] },
      flagChanges: { idGaps: [9n], flags: [16] },
    }),
  );
  assert.deepEqual(places(world), { 3: 9, 9: 32, 12: 40 });
  assert.equal(world.animals.flags[world.animals.ids.indexOf(9)], 16);
  assert.equal(world.animals.slotCount, 3, "the newborn takes the slot of the dead");
});

test("a keyframe in parts forgets whatever it does not name, and survivors keep their slots", () => {
  const world = emptyWorld();
  world.apply(frame({ keyframe: true, arrivals: arrivals([1n, 1n, 1n], [1, 2, 3]), sproutedGaps: [5n, 1n] }));
  world.takeChangedPlants();
  world.apply(frame({ keyframe: true, more: true, arrivals: arrivals([2n], [20]) }));
  world.apply(frame({ arrivals: arrivals([3n, 4n], [30, 70]), sproutedGaps: [6n] }));
  assert.deepEqual(places(world), { 2: 20, 3: 30, 7: 70 });
  assert.equal(world.animals.ids.indexOf(3), 2);
  assert.deepEqual([...world.plants], [6]);
  assert.ok(world.takeChangedPlants().has(5));
});

test("a delta about an unknown animal is an error, so that the page starts afresh", () => {
  assert.throws(() => {
    emptyWorld().apply(frame({ removedGaps: [8n] }));
  }, /animal 8/);
});

test("a long history is thinned evenly, and keeps its first sample and the present", () => {
  const world = emptyWorld();
  const ticks = MOST_SAMPLES * 5;
  for (let tick = 0n; tick <= ticks; tick++) {
    const census = { tick, plants: 7n, animals: [tick] };
    world.apply(frame({ census, history: [census] }));
  }
  const { samples } = world.history;
  assert.ok(samples.length > MOST_SAMPLES / 2 && samples.length <= MOST_SAMPLES + 1);
  assert.deepEqual(
    [samples[0], samples.at(-1)],
    [
      { tick: 0, counts: [7, 0] },
      { tick: ticks, counts: [7, ticks] },
    ],
  );
  assert.equal(new Set(samples.slice(1).map(({ tick }, before) => tick - samples[before].tick)).size, 1);

  world.apply(frame({ keyframe: true, history: [{ tick: 1n }], census: { tick: 2n } }));
  assert.deepEqual(
    world.history.samples.map(({ tick }) => tick),
    [1, 2],
  );
});
