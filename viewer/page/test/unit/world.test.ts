import assert from "node:assert/strict";
import { test } from "node:test";

import { create } from "@bufbuild/protobuf";

import { MapObjectsSchema } from "../../generated/ecotone/v1/scenery_pb";
import { Attribute } from "../../generated/ecotone/v1/viewer_pb";
import { VACANT } from "../../src/model/animals";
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
  world.plants.takeChanged();
  world.apply(frame({ keyframe: true, more: true, arrivals: arrivals([2n], [20]) }));
  world.apply(frame({ arrivals: arrivals([3n, 4n], [30, 70]), sproutedGaps: [6n] }));
  assert.deepEqual(places(world), { 2: 20, 3: 30, 7: 70 });
  assert.equal(world.animals.ids.indexOf(3), 2);
  assert.deepEqual([...world.plants.tiles], [6]);
  assert.ok(world.plants.takeChanged().has(5));
});

test("a delta about an unknown animal is an error, so that the page starts afresh", () => {
  assert.throws(() => {
    emptyWorld().apply(frame({ removedGaps: [8n] }));
  }, /animal 8/);
});

test("a newcomer does not inherit the attributes of its slot's last owner", () => {
  const world = emptyWorld();
  const energies = () => [...world.animals.attributes[Attribute.ENERGY].subarray(0, 2)];
  const attributeChanges = [{ attribute: Attribute.ENERGY, idGaps: [1n, 1n], values: [40, 90] }];
  world.apply(frame({ keyframe: true, arrivals: arrivals([1n, 1n], [0, 0]), attributeChanges }));
  assert.deepEqual(energies(), [40, 90]);
  world.apply(frame({ removedGaps: [1n], arrivals: arrivals([3n], [0]) }));
  assert.deepEqual(energies(), [0, 90]);
});

test("a plant shrinks while it is grazed, and is whole again if it is left", () => {
  const world = emptyWorld();
  const { plants } = world;
  world.apply(
    frame({ keyframe: true, sproutedGaps: [5n, 2n], grazing: { tileGaps: [5n, 2n], left: [25, 50] } }),
  );
  assert.deepEqual([plants.shareLeft(5), plants.shareLeft(7)], [0.25, 0.5]);
  plants.takeChanged();
  world.apply(frame({ eatenGaps: [5n] }));
  assert.deepEqual([plants.shareLeft(5), plants.shareLeft(7)], [0, 1]);
  assert.deepEqual([...plants.takeChanged()], [5, 7]);
});

test("an avatar keeps its place when its face changes, and a keyframe forgets it", () => {
  const world = emptyWorld();
  const moves = { idGaps: [4n], dx: [-6], dy: [0], dz: [3] };
  world.apply(
    frame({ keyframe: true, avatars: { faces: [{ number: 4n, name: "scout" }], moves, turns: [-90] } }),
  );
  world.apply(frame({ avatars: { faces: [{ number: 4n, name: "scout", colour: 0 }], moves, turns: [100] } }));
  const { x, z, heading, colour } = world.avatars.find("scout") ?? {};
  assert.deepEqual({ x, z, heading, colour }, { x: -6, z: 3, heading: 10, colour: 0 });
  world.apply(frame({ keyframe: true }));
  assert.equal(world.avatars.count, 0);
});

test("objects come in parts, and are measured from the corner of a map with a negative origin", () => {
  const { objects } = emptyWorld({ objectCount: 2n });
  objects.apply(create(MapObjectsSchema, { first: 1n, prefabs: [3], positions: [-4, 1, -5] }));
  objects.apply(create(MapObjectsSchema, { prefabs: [2], positions: [0, 0, 0] }));
  assert.deepEqual([...objects.prefabs], [2, 3]);
  assert.deepEqual([...objects.positions], [10, 0, 20, 6, 1, 15]);
  objects.apply(create(MapObjectsSchema, { prefabs: [2], positions: [-460, 0, 0] }));
  assert.equal(objects.span, 1000, "one may lie far beyond the terrain, whose middle is at x = 40");
});
