import assert from "node:assert/strict";
import { test } from "node:test";

import { create } from "@bufbuild/protobuf";
import { Vector2, Vector3 } from "three";

import { FocusSchema } from "../../generated/ecotone/v1/viewer_pb";
import { Flag } from "../../generated/ecotone/v1/world_pb";
import { Motion } from "../../src/model/motion";
import { AnimalBudget } from "../../src/scene/camera/animal-budget";
import { FocusBuilder } from "../../src/scene/camera/focus-builder";
import { ratesOf } from "../../src/scene/camera/keys";
import { groundUnder, pick } from "../../src/scene/camera/picking";
import { eyeOf, lookingAt } from "../../src/scene/camera/pose";
import { Projection } from "../../src/scene/camera/projection";
import { SmoothCamera } from "../../src/scene/camera/smooth-camera";
import { clampPose, steer } from "../../src/scene/camera/steering";
import { type Pose, Store } from "../../src/state";
import { arrivals, emptyWorld, frame } from "./fixtures";

const { terrain, info } = emptyWorld();
const FACING_EAST = lookingAt(new Vector3(50, 0, 50), 90, 30, 20);
const MAP = { ...FACING_EAST, yaw: 0, pitch: 90 };

/** Of a picture that is 400 pixels square. */
function projectionAt(pose: Pose): Projection {
  const smoothCamera = new SmoothCamera();
  smoothCamera.jumpTo(pose);
  smoothCamera.update(0, terrain);
  smoothCamera.camera.updateProjectionMatrix();
  return new Projection(smoothCamera, 400, 400);
}

function assertNear(actual: Iterable<number>, expected: Iterable<number>, within = 0.01): void {
  const found = [...actual];
  const wanted = [...expected];
  assert.ok(
    wanted.every((value, at) => Math.abs(found[at] - value) < within),
    `${found.join()} is not ${wanted.join()}`,
  );
}

test("the map has north at the top and east to the right, and height hardly shifts things on it", () => {
  const projection = projectionAt(MAP);
  assertNear(projection.project(new Vector3(54, 0, 52)), [296.6, 151.7], 0.1);
  assertNear(projection.project(new Vector3(54, 2, 52)), [296.6, 151.7], 2);
});

test("zooming keeps the ground under the pointer where it is", () => {
  const spot = new Vector2(300, 320);
  for (const [mode, pose] of [
    ["orbit", FACING_EAST],
    ["map", MAP],
  ] as const) {
    const towards = groundUnder(spot, projectionAt(pose), terrain, 100);
    assert.ok(towards);
    const closer = steer(pose, { zoom: Math.LN2, towards }, mode, terrain, 200);
    assertNear([closer.distance], [10]);
    assertNear(projectionAt(closer).project(towards), spot);
  }
});

test("turning circles the target in orbit, and keeps the eye still in flight", () => {
  const [orbited, looked] = (["orbit", "fly"] as const).map((mode) =>
    steer(FACING_EAST, { turn: 90 }, mode, terrain, 200),
  );
  assertNear(eyeOf(orbited), [50, 10, 50 + Math.sqrt(300)]);
  assertNear(eyeOf(looked), eyeOf(FACING_EAST));
  assert.equal(looked.yaw, 180);
});

test("flight goes where the camera looks, and not under the ground", () => {
  const eye = eyeOf(steer(FACING_EAST, { ahead: 5 }, "fly", terrain, 200));
  assert.ok(eye.x > 100);
  assertNear([eye.y, eye.z], [0.5, 50]);
});

test("an absurd pose from the address becomes one that can be shown", () => {
  const pose = clampPose(
    { x: 1e30, y: NaN, z: -Infinity, yaw: Infinity, pitch: 400, distance: -3 },
    terrain,
    200,
  );
  assert.deepEqual(pose, { x: 250, y: 0, z: -150, yaw: 0, pitch: 90, distance: 1.5 });
});

test("Control is down in flight, and elsewhere the browser's", () => {
  const press = (code: string, key: string) => ({
    code,
    key,
    ctrlKey: true,
    shiftKey: false,
    altKey: false,
    metaKey: false,
  });
  assert.ok((ratesOf(press("ControlLeft", "Control"), "fly")?.up ?? 0) < 0);
  assert.ok((ratesOf(press("KeyD", "d"), "fly")?.right ?? 0) > 0);
  assert.equal(ratesOf(press("KeyD", "d"), "orbit"), undefined);
  assert.equal(ratesOf(press("Minus", "-"), "fly"), undefined);
});

test("a click picks the nearest animal that can be seen, and nothing if it is wide", () => {
  const world = emptyWorld();
  world.apply(frame({ keyframe: true, more: true, arrivals: arrivals([1n, 1n], [0, 4]) }));
  world.apply(frame({ arrivals: arrivals([3n], [3], Flag.HIDDEN) }));
  const motion = new Motion(world);
  motion.retarget(0);
  const projection = projectionAt(lookingAt(new Vector3(11, 0, 20), 0, 30, 20));
  const selectables = { world, motion, avatarRenderer: { measure: () => ({ size: 1, height: 1 }) } };
  const clickAt = (x: number) =>
    pick(projection.project(new Vector3(x, 0.4, 20)), 14, projection, selectables);
  assert.deepEqual([10.2, 11.5, 15].map(clickAt), [
    { kind: "animal", id: 1 },
    { kind: "animal", id: 2 },
    undefined,
  ]);
});

test("the focus holds the view and a margin, in the world's own coordinates, and pins the selection", () => {
  const store = new Store();
  store.set("selection", { kind: "animal", id: 7 });
  const focus = create(
    FocusSchema,
    new FocusBuilder(store, info).focusFor(projectionAt(MAP), MAP, 100, false),
  );
  const holds = (x: number) =>
    focus.planes.every(
      ({ normal = new Vector3(), offset }) => new Vector3(x, 0, 30).dot(normal) + offset >= 0,
    );
  // The middle of the view is at (40, 30), and its edges are 8.3 from that.
  assert.deepEqual([10, 25, 40, 55, 70].map(holds), [false, true, true, true, false]);
  assert.deepEqual(focus.pinned, [7n]);
});

test("the budget settles near what a machine can draw, unless the address fixes it", () => {
  const settled = (animalsPerMs: number, query = "") => {
    const budget = new AnimalBudget(query);
    for (let picture = 0; picture < 2000; picture++) {
      const held = Math.min(budget.maxAnimals, 100_000);
      budget.recordRender(Math.max(held / animalsPerMs, 16), held);
    }
    return budget.maxAnimals;
  };
  assert.ok(settled(20_000) >= 100_000);
  assert.ok(settled(300) > 6000 && settled(300) < 13_500);
  assert.equal(settled(10), 4000);
  assert.equal(settled(10, "?animals=50000"), 50_000);
});
