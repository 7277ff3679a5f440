import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";

import { Heartbeat, QUIET_MS, TIMEOUT_MS } from "../../src/stream/heartbeat";

test("a quiet server is asked once, and counts as silent only until it answers", async ({ mock }) => {
  mock.timers.enable({ apis: ["setTimeout"] });
  const answers: (() => void)[] = [];
  const results: boolean[] = [];
  const heartbeat = new Heartbeat(
    () => new Promise<void>((resolve) => answers.push(resolve)),
    (result) => results.push(result),
  );
  mock.timers.tick(QUIET_MS - 1);
  heartbeat.postpone();
  mock.timers.tick(QUIET_MS - 1);
  assert.equal(answers.length, 0);

  mock.timers.tick(1);
  answers[0]();
  await settle();
  mock.timers.tick(QUIET_MS);
  assert.deepEqual(results, [true]);
  for (const wait of [TIMEOUT_MS, TIMEOUT_MS]) mock.timers.tick(wait);
  assert.deepEqual([answers.length, results], [2, [true, false]]);
  answers[1]();
  await settle();
  assert.deepEqual(results, [true, false, true]);
  heartbeat.stop();
});
