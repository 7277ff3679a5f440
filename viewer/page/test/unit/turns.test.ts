import assert from "node:assert/strict";
import { test } from "node:test";

import { create } from "@bufbuild/protobuf";

import { TurnSchema } from "../../generated/ecotone/v1/explain_pb";
import { foldRepeats } from "../../src/panels/inspector/turns";

test("only turns that say nothing new are folded away", () => {
  const acts = { action: {} };
  const carriesOn = {};
  const speaks = { messages: [{}] };
  const isSilent = undefined;
  const turns = [
    { decision: acts, reason: "hungry" },
    { decision: carriesOn, reason: "hungry" },
    { decision: carriesOn, reason: "hungry" },
    { decision: acts, reason: "hungry" },
    { decision: speaks, reason: "hungry" },
    { decision: carriesOn, reason: "afraid" },
    { decision: isSilent },
    { decision: carriesOn },
  ].map((turn, tick) => create(TurnSchema, { ...turn, tick: BigInt(tick) }));
  const folded = foldRepeats(turns).map(({ turn, repeats }) => `${turn.tick}+${repeats}`);
  assert.deepEqual(folded, ["7+0", "6+0", "5+0", "4+0", "3+0", "0+2"]);
});
