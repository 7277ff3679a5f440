// What the page must not let others do.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { test, type TestContext } from "node:test";

import { create, type MessageInitShape, toBinary } from "@bufbuild/protobuf";

import { AgentService, type PlayRequestSchema } from "../../generated/ecotone/v1/agent_pb";
import { AvatarService, type DriveRequestSchema } from "../../generated/ecotone/v1/avatar_pb";
import { SteerRequestSchema } from "../../generated/ecotone/v1/operator_pb";
import { WatchRequestSchema } from "../../generated/ecotone/v1/viewer_pb";
import { ActionKind } from "../../generated/ecotone/v1/world_pb";
import { Code } from "../../src/stream/calls";
import { RecordKind } from "../../src/stream/records";
import {
  atEnd,
  button,
  connect,
  ecotone,
  fact,
  find,
  inspectorOf,
  makeFolder,
  numberIn,
  openPage,
  region,
  settings,
  showsTick,
  startListening,
  startWorld,
  until,
  V1,
  visit,
} from "./harness";
import { SMALL_FLOCK, SMALL_PACK } from "./worlds";

const PAUSE = [...toBinary(SteerRequestSchema, create(SteerRequestSchema, { ...V1, paused: true }))];
const WATCH = [...toBinary(WatchRequestSchema, create(WatchRequestSchema, V1))];
const showing = (url: string) => ({ "x-ecotone-token": new URL(url).searchParams.get("token") ?? "" });
const markup = (word: string) => `<i class=planted>${word}</i><img src=x>`;

test("markup in names, labels, signs and reasons shows as text, beside an avatar's camera", async (context) => {
  const { url, server } = await startWorld(context, [
    ...SMALL_PACK,
    ...settings(`name="${markup("world")}"`),
  ]);
  driveFoxes(context, server);
  const orders = new PassThrough({ objectMode: true });
  const avatar = markup("name");
  const requests: MessageInitShape<typeof DriveRequestSchema>[] = [
    { message: { case: "hello", value: { ...V1, name: markup("driver") } } },
    {
      message: {
        case: "orders",
        value: {
          orders: [
            {
              avatar,
              kind: {
                case: "create",
                value: {
                  type: "Tractor",
                  label: markup("label"),
                  place: { case: "position", value: { x: 24, z: 24 } },
                },
              },
            },
            { avatar, kind: { case: "show", value: markup("sign") } },
          ],
        },
      },
    },
  ];
  for (const request of requests) orders.write(request);
  inBackground(context, connect(context, AvatarService, server).drive(orders), () => undefined);

  const page = await visit(context, url);
  const inspector = inspectorOf(page);
  const shows = async (word: string, within = page.locator("body")) => {
    await within.getByText(markup(word), { exact: true }).first().waitFor();
    assert.equal(await page.locator(".planted, img[src=x]").count(), 0);
  };
  await shows("world");
  await button(page, "Agents").click();
  await shows("mind", region(page, "Agents"));
  await shows("driver", region(page, "Agents"));

  await page.getByRole("combobox", { name: "Find" }).fill("tractor");
  await shows("label", page.getByRole("listbox"));
  await find(page, avatar, "label");
  for (const word of ["label", "name", "sign"]) await shows(word, inspector);
  const picture = inspector.getByRole("img", { name: "What camera 0 sees" });
  await until(() => picture.evaluate((image: HTMLImageElement) => image.naturalWidth > 0), "a picture");

  await find(page, "31", "Fox 31");
  for (const word of ["mind", "reason"]) await shows(word, inspector);
  await inspector.locator(".turn", { hasText: "reason" }).first().click();
  await shows("reason", fact(inspector, "Because"));
  await button(inspector, "Life").click();
  await inspector.getByText("The whole story").click();
  assert.ok((await inspector.locator("pre").innerText()).includes(markup("mind")));
});

test("a page of another origin can neither read nor control the world", async (context) => {
  const { url, bareUrl, operator } = await startWorld(context, [...SMALL_FLOCK, "--no-record"]);
  const site = createServer((_, response) =>
    response.setHeader("content-type", "text/html").end("<title>Elsewhere</title>"),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  atEnd(context, () => {
    site.close().closeAllConnections();
  });
  const { port } = site.address() as AddressInfo;
  const page = await openPage(context, { unchecked: true });
  const post = (path: string, bytes: number[], mode: RequestMode) =>
    page.evaluate(
      ([target, body, how, headers]) =>
        fetch(target, { method: "POST", body: new Uint8Array(body), mode: how, headers }).then(
          ({ status }) => status,
          () => "blocked",
        ),
      [bareUrl + path, bytes, mode, showing(url)] as const,
    );
  const isPaused = async () => (await operator.steer(V1)).transport?.paused;

  // One is another site, and the other the same site on another port.
  for (const host of ["localhost", "127.0.0.1"]) {
    await page.goto(`http://${host}:${port}/`);
    for (const mode of ["cors", "no-cors"] as const) {
      assert.deepEqual(
        [await post("watch", WATCH, mode), await post("call/Steer", PAUSE, mode)],
        ["blocked", "blocked"],
      );
    }
    await page.setContent(
      `<iframe src="${url}"></iframe><form method="post" action="${bareUrl}call/Steer"><button>Go</button></form>`,
    );
    assert.equal(await page.frames()[1].locator("#stage").count(), 0);
    const [answer] = await Promise.all([page.waitForResponse(/Steer/), page.click("button")]);
    assert.equal(answer.status(), 403);
    await page.waitForURL(/Steer/);
  }
  assert.equal(await isPaused(), false);

  // The same bytes do pause it, from its own page.
  await page.goto(url);
  assert.equal(await post("call/Steer", PAUSE, "cors"), 200);
  assert.equal(await isPaused(), true);
});

test("a viewer's token cannot pause the world, and an operator's can", async (context) => {
  const file = join(await makeFolder(context), "tokens.toml");
  const secrets: string[] = [];
  for (const role of ["viewer", "operator"])
    secrets.push((await ecotone<{ secret: string }>("token", role, "--role", role, "--file", file)).secret);
  const world = await startListening(context, [
    "serve",
    ...SMALL_FLOCK,
    "--no-record",
    "--backend",
    "cpu",
    "--tokens",
    file,
  ]);
  const viewWith = (secret: string) =>
    startListening(context, ["view", "--server", world.address, `--token=${secret}`]);

  const { url } = await viewWith(secrets[0]);
  const page = await visit(context, url);
  await page.getByRole("img", { name: "Control needs an operator's token." }).waitFor();
  for (const control of [button(page, "Pause"), button(page, "Step"), page.getByLabel("Speed")])
    assert.ok(await control.isDisabled());
  await button(page, "Tune").click();
  await region(page, "Tune").getByText("Control needs an operator's token.").waitFor();
  assert.ok(await page.getByRole("slider", { name: "Cohesion" }).isDisabled());

  // It is the server that refuses, not just the buttons.
  const record = await page.evaluate(
    async ([body, headers]) => {
      const response = await fetch("call/Steer", { method: "POST", body: new Uint8Array(body), headers });
      return [...new Uint8Array(await response.arrayBuffer())];
    },
    [PAUSE, showing(url)] as const,
  );
  assert.deepEqual([record[0], record[5]], [RecordKind.failed, Code.permissionDenied]);
  const tick = await numberIn(page.locator("#tick"));
  await until(async () => (await numberIn(page.locator("#tick"))) > tick + 3, "the world to go on");

  // The secret of one viewer is neither good for the next nor sent to it. The token itself will do.
  const { bareUrl } = await viewWith(secrets[1]);
  const [request] = await Promise.all([page.waitForRequest(`${bareUrl}watch`), page.goto(bareUrl)]);
  assert.ok(!JSON.stringify(await request.allHeaders()).includes(showing(url)["x-ecotone-token"]));
  await page.getByText("To watch, open the address that the viewer printed").waitFor();
  await page.goto(`${bareUrl}?token=${secrets[1]}`);
  await button(page, "Pause").click();
  await page.locator("#badge", { hasText: "Paused" }).waitFor();
});

test("the printed address gives control, and the address that the page shows does not", async (context) => {
  const { url } = await startWorld(context, [...SMALL_FLOCK, "--no-record"], { pausedAt: 0 });
  const page = await visit(context, url);
  await page.waitForURL(/\/#world=/);
  await page.reload();
  await button(page, "Step").click();
  await showsTick(page, 1);

  const guest = await visit(context, page.url());
  await guest.getByRole("img", { name: "For control, open the address that the viewer printed" }).waitFor();
  assert.ok(await button(guest, "Step").isDisabled());
});

/** An agent process whose name and whose one reason are markup. */
function driveFoxes(context: TestContext, server: string): void {
  const requests = new PassThrough({ objectMode: true });
  const send = (message: MessageInitShape<typeof PlayRequestSchema>["message"]) =>
    requests.write({ message });
  send({ case: "hello", value: { ...V1, name: markup("mind"), claims: [{ species: "fox" }] } });
  let reasonTexts: Record<number, string> = { 1: markup("reason") };
  inBackground(context, connect(context, AgentService, server).play(requests), ({ message }) => {
    if (message.case !== "percepts" || !message.value.answerExpected) return;
    const { moment, percepts } = message.value;
    const decisions = percepts.map(({ agent }) => ({
      agent,
      action: { kind: ActionKind.REST },
      reason: { code: 1 },
    }));
    send({ case: "decisions", value: { moment, decisions, reasonTexts } });
    reasonTexts = {};
  });
}

/** Reads a stream until the test ends, which is the only thing that may break it. */
function inBackground<Item>(
  context: TestContext,
  stream: AsyncIterable<Item>,
  onItem: (item: Item) => void,
): void {
  let isOver = false;
  atEnd(context, () => (isOver = true));
  const read = async () => {
    for await (const item of stream) onItem(item);
  };
  read().catch((error: unknown) => {
    if (!isOver) throw error;
  });
}
