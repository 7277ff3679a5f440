import assert from "node:assert/strict";
import { test } from "node:test";

import { Flag } from "../../generated/ecotone/v1/world_pb";
import { Motion } from "../../src/model/motion";
import { arrivals, emptyWorld, frame } from "./fixtures";

/** One animal, 10 tiles east of the map's corner at time 0. */
function oneAnimal({ recorded = false } = {}) {
  const world = emptyWorld({ recorded });
  const motion = new Motion(world);
  const receive = (nowMs: number, value: Parameters<typeof frame>[0], ticks = 1) => {
    motion.advance(nowMs);
    const { moment } = frame({
      moment: { tick: BigInt(world.tick + ticks) },
    });
    world.apply({ ...frame(value), moment });
    motion.retarget(nowMs);
  };
  const step = (nowMs: number, tiles: number) => {
    receive(nowMs, { moves: { idGaps: [1n], dx: [tiles * 2], dy: [0], dz: [0] } });
  };
  receive(0, { keyframe: true, arrivals: arrivals([1n], [0]) }, 1000);
  return { motion, receive, step };
}

test("an animal glides to its new place and stops there", () => {
  const { motion, step } = oneAnimal();
  assert.deepEqual([...motion.positions.subarray(0, 3)], [10, 0, 20]);
  step(100, 2);
  motion.advance(150);
  assert.ok(motion.positions[0] > 10.5 && motion.positions[0] < 11.5);
  motion.advance(5000);
  motion.advance(6000);
  assert.equal(motion.positions[0], 12);
  assert.ok(motion.walkWeights[0] < 0.01);
  assert.ok(motion.timer.runningMs < 500, "wings stop when the world does");
  assert.ok(motion.timer.isAtRest);
  assert.equal(motion.speeds[0], 20);
});

test("an animal turns to face its motion, even right round", () => {
  const { motion, step } = oneAnimal();
  let nowMs = 0;
  for (const direction of [1, -1]) {
    for (let picture = 0; picture < 100; picture++) step((nowMs += 10), direction / 2);
    assert.ok(motion.headings[0] * direction > 0.99);
  }
});

test("crossing the seam of a torus is a jump and not a flight over the map", () => {
  const { motion, step } = oneAnimal();
  step(100, 85);
  assert.equal(motion.positions[0], 95);
});

test("a newborn in a used slot appears in its own place, and the hidden are not seen", () => {
  const { motion, receive } = oneAnimal();
  assert.ok(motion.isVisible(0));
  receive(100, { removedGaps: [1n], arrivals: arrivals([2n], [8], Flag.HIDDEN) });
  assert.equal(motion.positions[0], 14);
  assert.ok(!motion.isVisible(0));
});

test("a seek in a recording is a jump to a new place and heading, where a live keyframe is a glide", () => {
  const afterKeyframe = (ticks: number, recorded: boolean) => {
    const { motion, receive } = oneAnimal({ recorded });
    receive(100, { keyframe: true, arrivals: { ...arrivals([1n], [4]), headings: [96] } }, ticks);
    return [motion.positions[0], motion.headings[0]];
  };
  assert.deepEqual(afterKeyframe(50, true), [12, -1]);
  assert.deepEqual(afterKeyframe(-1, true), [12, -1]);
  assert.deepEqual(afterKeyframe(50, false), [10, 0]);
});

test("a step after a long rest, in which no picture was drawn, is seen from its start", () => {
  const world = emptyWorld();
  const motion = new Motion(world);
  world.apply(frame({ keyframe: true, arrivals: arrivals([1n], [0]) }));
  motion.retarget(0);
  world.apply(frame({ moment: { tick: 1n }, moves: { idGaps: [1n], dx: [4], dy: [0], dz: [0] } }));
  motion.retarget(60_000);
  motion.advance(60_016);
  assert.ok(motion.positions[0] > 10 && motion.positions[0] < 10.5);
});

test("a frame that only changes the focus does not stop an animal", () => {
  const { motion, receive, step } = oneAnimal();
  step(100, 2);
  receive(120, {}, 0);
  assert.equal(motion.speeds[0], 20);
});

test("an avatar turns the short way round", () => {
  const { motion, receive } = oneAnimal();
  const moves = { idGaps: [1n], dx: [0], dy: [0], dz: [0] };
  receive(100, { avatars: { faces: [{ number: 1n, name: "scout" }], moves, turns: [350] } });
  receive(200, { avatars: { moves, turns: [-340] } });
  motion.advance(265);
  assert.equal(motion.avatars.byName.get("scout")?.heading, 360);
});
