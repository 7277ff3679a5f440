// What the page shows of actions, outcomes, flags, needs and causes of death that its own code does not name.

/* eslint-disable @typescript-eslint/no-unsafe-enum-assignment -- values outside the enums are the point */

import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import { create } from "@bufbuild/protobuf";

import { OutcomeStatus } from "../../generated/ecotone/v1/agent_pb";
import { DemiseSchema } from "../../generated/ecotone/v1/explain_pb";
import { Attribute } from "../../generated/ecotone/v1/viewer_pb";
import { ActionKind, Flag, SpeciesSchema } from "../../generated/ecotone/v1/world_pb";
import { describeDecidedAction, describeOngoingAction } from "../../src/actions";
import { Motion } from "../../src/model/motion";
import { deathSeries, deathTable } from "../../src/panels/charts/series";
import { describeDeath, describeFlags, describeOutcome, needsOf } from "../../src/panels/descriptions";
import { describeNoMatch } from "../../src/panels/search/matches";
import { parseQuery } from "../../src/panels/search/query";
import { colourSchemeFor } from "../../src/scene/animals/colouring";
import { arrivals, emptyWorld, frame } from "./fixtures";

/** Far beyond the protocol's own values, so that the tests hold as the protocol grows. */
const NEW_VALUE = 1 << 12;
const UNKNOWN_VALUE = 1 << 13;
const CAUSES = ["hunger", "thirst", "age", "eaten", "exhaustion", "frost"];

/** Adds NEW_VALUE to an enum until the test ends, as generating the code from a longer .proto file would. */
function extendEnum(context: TestContext, type: object, name: string): void {
  Object.assign(type, { [name]: NEW_VALUE, [NEW_VALUE]: name });
  context.after(() => {
    Reflect.deleteProperty(type, name);
    Reflect.deleteProperty(type, NEW_VALUE);
  });
}

/** One rabbit has died of the first cause, two of the second, and so on. */
function worldWithDeaths(causes: string[]) {
  const world = emptyWorld();
  world.scene.causes = causes;
  const census = { born: [0n], dead: causes.map((_, at) => BigInt(at + 1)) };
  world.apply(frame({ keyframe: true, census, history: [census] }));
  return world;
}

test("a new action is shown by its name in the protocol, and one of a newer server by its number", (context) => {
  extendEnum(context, ActionKind, "DIG_IN");
  const kinds: number[] = [ActionKind.GRAZE, ActionKind.GO_TO, NEW_VALUE, UNKNOWN_VALUE];
  assert.deepEqual(kinds.map(describeDecidedAction), ["Graze", "Go", "Dig in", "Action 8192"]);
  assert.deepEqual(
    kinds.map((kind) => describeOngoingAction(kind, true)),
    ["Grazing", "Travelling", "Dig in", "Action 8192"],
  );
});

test("a new action gets a colour of its own, and an entry in the legend", (context) => {
  extendEnum(context, ActionKind, "DIG_IN");
  const world = emptyWorld();
  const values: number[] = [NEW_VALUE, UNKNOWN_VALUE, ActionKind.GO_TO, ActionKind.WALK];
  world.info.species[0].actions = values;
  const idGaps = [1n, 1n, 1n, 1n];
  const attributeChanges = [{ attribute: Attribute.ACTION, idGaps, values }];
  world.apply(frame({ keyframe: true, arrivals: arrivals(idGaps, [0, 0, 0, 0]), attributeChanges }));

  const scheme = colourSchemeFor("intention", world, new Motion(world));

  const { entries } = scheme.legend(new Map());
  assert.deepEqual(
    entries.map(({ label }) => label),
    ["walking", "dig in", "action 8192", "none"],
  );
  const labelOf = (slot: number) =>
    entries.find(({ cssColour }) => cssColour === `#${scheme.colourOf(slot).getHexString()}`)?.label;
  assert.deepEqual([0, 1, 2, 3].map(labelOf), ["dig in", "action 8192", "walking", "walking"]);
});

test("a new outcome and a new flag are shown by their names in the protocol", (context) => {
  extendEnum(context, OutcomeStatus, "TOO_HARD");
  extendEnum(context, Flag, "ASLEEP");
  const statuses: number[] = [OutcomeStatus.TOO_LATE, OutcomeStatus.GONE, NEW_VALUE, UNKNOWN_VALUE];
  assert.deepEqual(statuses.map(describeOutcome), ["too late", "target gone", "too hard", "outcome 8192"]);
  const flags = Flag.FEMALE | Flag.JUVENILE | Flag.AIRBORNE | NEW_VALUE | UNKNOWN_VALUE;
  assert.equal(describeFlags(flags), "female · young · airborne · asleep");
});

test("a new need is shown under the server's name, and is urgent when it is high", () => {
  const species = create(SpeciesSchema, { needs: ["hunger", "urge", "warmth"] });
  assert.deepEqual(needsOf(species, [0.2, 0.9, 0.8]), [
    { name: "hunger", level: 0.2, isUrgent: false },
    { name: "urge", level: 0.9, isUrgent: false },
    { name: "warmth", level: 0.8, isUrgent: true },
  ]);
});

test("a new cause of death is charted in a colour of its own, and the others keep theirs", () => {
  const world = worldWithDeaths(CAUSES);
  assert.deepEqual(
    deathSeries(world, [0]).map(({ name, colour, values }) => [name, colour, ...values]),
    [
      ["hunger", "#f2b45a", 1],
      ["thirst", "#6fc7e8", 2],
      ["age", "#b7a2f2", 3],
      ["eaten", "#ef8b8b", 4],
      ["exhaustion", "#e59ccd", 5],
      ["frost", "#e3df74", 6],
    ],
  );
  assert.deepEqual(
    deathTable(world).map((row) => row.at(-1)),
    ["frost", 6n],
  );
});

test("a new cause of death is found by the search, even one that is named like a synonym", () => {
  const world = worldWithDeaths([...CAUSES, "Killed"]);
  const query = parseQuery("rabbits died of frost", world);
  assert.deepEqual(query.deaths, { species: "rabbit", cause: "frost", killerSpecies: undefined });
  assert.equal(describeNoMatch(query, world), "No rabbit has died of frost so far.");
  assert.equal(describeDeath(create(DemiseSchema, { cause: "frost" })), "died of frost");
  assert.equal(parseQuery("killed", world).deaths?.cause, "Killed");
});
