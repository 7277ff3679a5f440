import assert from "node:assert/strict";
import { test } from "node:test";

import { Motion } from "../../src/model/motion";
import type { World } from "../../src/model/world";
import { eyeOf } from "../../src/scene/camera/pose";
import { viewpoint } from "../../src/scene/camera/viewpoints";
import type { ViewName } from "../../src/state";
import { arrivals, emptyWorld, frame } from "./fixtures";

function view(name: ViewName, world: World) {
  const motion = new Motion(world);
  motion.retarget(0);
  return viewpoint(name, world, motion, 0.4);
}

/** Three animals at (71, 20) on the map, and a loner at (10, 20). */
function peopledWorld(): World {
  const world = emptyWorld();
  world.apply(frame({ keyframe: true, arrivals: arrivals([1n, 1n, 1n, 1n], [0, 120, 122, 124]) }));
  return world;
}

test("the view of the animals is of a group and not of a loner", () => {
  const target = view("animals", peopledWorld());
  assert.deepEqual([target.x, target.z], [71, 20]);
});

test("the view of the animals is not from behind a ridge", () => {
  const world = peopledWorld();
  world.terrain.heights.fill(50, 100 * 5, 100 * 15);
  assert.ok(eyeOf(view("animals", world)).z > 15);
});

test("a world without animals is shown whole", () => {
  assert.deepEqual(view("animals", emptyWorld()), view("whole", emptyWorld()));
});
