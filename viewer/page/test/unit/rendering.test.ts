import assert from "node:assert/strict";
import { test } from "node:test";

import { create } from "@bufbuild/protobuf";
import { SphereGeometry, Vector3 } from "three";

import { VisitsSchema } from "../../generated/ecotone/v1/inspect_pb";
import { Attribute } from "../../generated/ecotone/v1/viewer_pb";
import { ActionKind, Flag } from "../../generated/ecotone/v1/world_pb";
import { Motion } from "../../src/model/motion";
import { colourSchemeFor } from "../../src/scene/animals/colouring";
import { DistanceHistogram } from "../../src/scene/nearest";
import { boundsOf, plainPart, toGeometry, trianglesOf } from "../../src/scene/objects/models";
import { wrapText } from "../../src/scene/objects/sign-texture";
import { screenOf } from "../../src/scene/objects/signs";
import { simplify } from "../../src/scene/objects/simplify";
import { heatMap } from "../../src/scene/overlays/heat-map";
import type { Colouring } from "../../src/state";
import { arrivals, emptyWorld, frame } from "./fixtures";

/** Two males and a female, with these values. */
function coloured(by: Colouring, attribute: Attribute, values: number[]) {
  const world = emptyWorld();
  world.info.species[0].actions = [ActionKind.GRAZE, ActionKind.FLEE];
  const idGaps = [1n, 1n, 1n];
  const three = { ...arrivals(idGaps, [0, 0, 0]), flags: [0, 0, Flag.FEMALE] };
  world.apply(frame({ keyframe: true, arrivals: three, attributeChanges: [{ attribute, idGaps, values }] }));
  const motion = new Motion(world);
  motion.retarget(0);
  const scheme = colourSchemeFor(by, world, motion);
  const colours = [0, 1, 2].map((slot) => scheme.colourOf(slot));
  const { entries } = scheme.legend(new Map([[4, "foxes.py"]]));
  const labels = colours.map(
    (colour) => entries.find(({ cssColour }) => cssColour === `#${colour.getHexString()}`)?.label,
  );
  return { colours, labels };
}

test("a coat shows the sex, and is redder with a high gene", () => {
  const { colours, labels } = coloured("coat", Attribute.COAT, [100, 130, 100]);
  assert.deepEqual(labels, ["rabbit ♂", undefined, "rabbit ♀"]);
  assert.ok(colours[1].r > colours[0].r && colours[1].b < colours[0].b);
});

test("the legend explains the colours that animals have", () => {
  const labels = (...given: Parameters<typeof coloured>) => coloured(...given).labels;
  assert.deepEqual(labels("energy", Attribute.ENERGY, [0, 50, 100]), ["0%", "50%", "100%"]);
  assert.deepEqual(labels("intention", Attribute.ACTION, [ActionKind.FLEE, ActionKind.GRAZE, 99]), [
    "fleeing",
    "grazing",
    "none",
  ]);
  assert.deepEqual(labels("controller", Attribute.CONTROLLER, [0, 4, 5]), [
    "the server",
    "foxes.py",
    "process 5",
  ]);
});

test("a coarse model has few triangles and about the same size", () => {
  const ball = toGeometry([plainPart(new SphereGeometry(2, 32, 16), 0x00ff00)]);
  const coarse = simplify(ball);
  assert.ok(trianglesOf(coarse) > 8 && trianglesOf(coarse) < trianglesOf(ball) / 10);
  assert.ok(Math.min(...boundsOf(coarse).getSize(new Vector3())) > 3.2);
});

test("a sign reads from left to right on both of its sides, however its triangles are wound", () => {
  const side = (z: number) => [-1, 1, z, 1, 1, z, 1, 2, z];
  const { geometry, aspect } = screenOf([...side(-0.1), ...side(0.1)], new Vector3(0, 1, 0));
  // From the south, east is on the right. From the north it is on the left.
  assert.deepEqual([...geometry.getAttribute("uv").array], [0, 0, 1, 0, 1, 1, 1, 0, 0, 0, 0, 1]);
  assert.equal(aspect, 2);
});

test("a sign's text breaks between words and at its own line ends", () => {
  assert.deepEqual(
    wrapText("19.40°C 55.0% wet\nok", (line) => line.length <= 9),
    ["19.40°C", "55.0% wet", "ok"],
  );
});

test("the nearest things fill a budget without exceeding it", () => {
  const nearest = new DistanceHistogram();
  nearest.measure(
    Float32Array.from({ length: 300 }, (_, at) => (at % 3 === 0 ? 99 - at / 3 : 0)),
    100,
    new Vector3(),
  );
  const radius = nearest.radiusFor(21, () => 2);
  assert.equal(nearest.distances.filter((distance) => distance < radius).length, 10);
  assert.equal(
    nearest.radiusFor(200, () => 2),
    Infinity,
  );
});

test("the heat map adds up the species, and is clear where nobody has been", () => {
  const visits = (...species: number[][]) =>
    heatMap(create(VisitsSchema, { columns: 3, rows: 1, species: species.map((counts) => ({ counts })) }));
  const heat = visits([0, 100, 40], [0, 0, 60]);
  assert.ok(heat);
  const { texels } = heat.image;
  assert.equal(texels[3], 0);
  assert.deepEqual(texels.subarray(4, 8), texels.subarray(8));
  assert.equal(heat.top, 100);
  assert.equal(visits([0, 0, 0]), undefined);
});
