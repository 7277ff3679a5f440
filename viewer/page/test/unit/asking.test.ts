import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import { LatestSender } from "../../src/panels/control/latest";
import { type Answer, Lane, poll } from "../../src/panels/poll";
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

test("a question is repeated only when its version has changed, and only while it may be", async (context) => {
  const pass = fakeTime(context);
  let version = 1;
  let mayAsk = true;
  const asked: number[] = [];
  const stop = poll(
    { ask: () => Promise.resolve(asked.push(version)), restMs: 10, version: () => version },
    () => mayAsk,
    ignore,
  );
  await pass();
  version = 2;
  mayAsk = false;
  await pass();
  version = 3;
  mayAsk = true;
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
    { ask: () => Promise.resolve(++asked), restMs: 10, version: () => 1, lags: true },
    always,
    ignore,
  );
  await pass();
  stop();
  assert.equal(asked, 2);
});

test("a lane waits even for an answer that nobody wants any more, and skips stopped questions", async (context) => {
  const pass = fakeTime(context);
  const lane = new Lane();
  const asked: string[] = [];
  const answered: string[] = [];
  const finishers: (() => void)[] = [];
  const start = (name: string) => {
    const ask = () =>
      new Promise<void>((resolve) => {
        asked.push(name);
        finishers.push(resolve);
      });
    return poll({ ask, lane, restMs: 10, isFinal: always }, always, () => answered.push(name));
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
  const answers: Answer<string>[] = [];
  const ask = () => {
    const code = codes.shift();
    return code ? Promise.reject(new CallError(code, "no")) : Promise.resolve("fox");
  };
  poll({ ask, restMs: 10 }, always, (answer) => answers.push(answer));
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
  for (const value of [1, 2, 3, 4]) sender.want(value);
  await pass();
  assert.deepEqual(sent, [1, 4]);
});
