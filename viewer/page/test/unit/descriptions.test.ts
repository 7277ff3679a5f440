import assert from "node:assert/strict";
import { test } from "node:test";

import { create } from "@bufbuild/protobuf";

import { ClientStatusSchema, LostTimeSchema } from "../../generated/ecotone/v1/operator_pb";
import { ActionKind } from "../../generated/ecotone/v1/world_pb";
import { describeOngoingAction } from "../../src/actions";
import {
  describeDeadline,
  describeFailures,
  describeLostTime,
} from "../../src/panels/control/process-descriptions";

test("lost time is told by its cause, and a little of it is never shown as none", () => {
  const losses = [
    { cause: "late", agentSeconds: 5100, share: 0.567 },
    { cause: "failed", agentSeconds: 0.3, share: 0.00001 },
    { cause: "replaced", agentSeconds: 20, share: 1 },
  ];
  assert.deepEqual(
    losses.map((loss) => describeLostTime(create(LostTimeSchema, loss))),
    [
      "answers were late for 56.7% of their time (5,100 animal-seconds)",
      "the mind failed for under 0.1% of their time (0.3 animal-seconds)",
      "another mind stood in for 100.0% of their time (20 animal-seconds)",
    ],
  );
});

test("a process' failures and the world's deadline are told", () => {
  const failures = [0n, 37_774n].map((failedDecisions) =>
    describeFailures(create(ClientStatusSchema, { failedDecisions })),
  );
  assert.deepEqual(failures, [undefined, "Its mind failed on 37,774 percepts."]);
  assert.deepEqual([100, undefined].map(describeDeadline), ["100 ms", "none: the world waits for its minds"]);
});

test("a hunter that has made its kill is eating", () => {
  assert.deepEqual(
    [false, true].map((arrived) => describeOngoingAction(ActionKind.HUNT, arrived)),
    ["Hunting", "Eating"],
  );
  assert.equal(describeOngoingAction(ActionKind.REST, false), "Resting");
});
