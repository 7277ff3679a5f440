import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import { LatestSender } from "../../src/panels/control/latest-sender";
import { poll, type PollResult, SerialQueue } from "../../src/panels/poll";
import { CallError, Code } from "../../src/stream/calls";

/** Gives a way to let each timer run out ten times over, with no real time passing. */
function fakeTime({ mock }: TestContext): () => Promise<void> {
  mock.timers.enable({ apis: ["setTimeout"] });
  return async () => {
    for (let round = 0; round < 10; round++) {
      await new Promise((resolve) => setImmediate(resolve));
      mock.timers.tick(60_000);
    }
  };
}

const always = () => true;
const ignore = () => undefined;

test("a call is repeated only when its version has changed, and only while it may be", async (context) => {
  const pass = fakeTime(context);
  let version = 1;
  let mayPoll = true;
  const asked: number[] = [];
  const stop = poll(
    { fetchValue: () => Promise.resolve(asked.push(version)), intervalMs: 10, version: () => version },
    () => mayPoll,
    ignore,
  );
  await pass();
  version = 2;
  mayPoll = false;
  await pass();
  version = 3;
  mayPoll = true;
  await pass();
  stop();
  version = 4;
  await pass();
  assert.deepEqual(asked, [1, 3]);
});

test("an answer that may lag is asked for twice", async (context) => {
  const pass = fakeTime(context);
  let asked = 0;
  const stop = poll(
    { fetchValue: () => Promise.resolve(++asked), intervalMs: 10, version: () => 1, lags: true },
    always,
    ignore,
  );
  await pass();
  stop();
  assert.equal(asked, 2);
});

test("a queue waits even for a response that nobody wants any more, and skips stopped polls", async (context) => {
  const pass = fakeTime(context);
  const queue = new SerialQueue();
  const asked: string[] = [];
  const answered: string[] = [];
  const finishers: (() => void)[] = [];
  const start = (name: string) => {
    const fetchValue = () =>
      new Promise<void>((resolve) => {
        asked.push(name);
        finishers.push(resolve);
      });
    return poll({ fetchValue, queue, intervalMs: 10, isFinal: always }, always, () => answered.push(name));
  };
  const stopFirst = start("first");
  await pass();
  stopFirst();
  start("second")();
  start("third");
  await pass();
  assert.deepEqual(asked, ["first"]);
  finishers[0]();
  await pass();
  finishers[1]();
  await pass();
  assert.deepEqual([asked, answered], [["first", "third"], ["third"]]);
});

test("a busy server keeps the last answer, a missing animal drops it, and a lasting refusal ends the polling", async (context) => {
  const pass = fakeTime(context);
  const codes = [undefined, Code.resourceExhausted, Code.notFound, Code.failedPrecondition, undefined];
  const answers: PollResult<string>[] = [];
  const fetchValue = () => {
    const code = codes.shift();
    return code ? Promise.reject(new CallError(code, "no")) : Promise.resolve("fox");
  };
  poll({ fetchValue, intervalMs: 10 }, always, (answer) => answers.push(answer));
  await pass();
  assert.deepEqual(
    answers.map(({ value }) => value),
    ["fox", "fox", undefined, undefined],
  );
});

test("a dragged slider sends its first and its last value", async (context) => {
  const pass = fakeTime(context);
  const sent: number[] = [];
  const sender = new LatestSender((value: number) => Promise.resolve(void sent.push(value)), 100);
  for (const value of [1, 2, 3, 4]) sender.submit(value);
  await pass();
  assert.deepEqual(sent, [1, 4]);
});
