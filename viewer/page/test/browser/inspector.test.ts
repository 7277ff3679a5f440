// Selecting animals, and reading what the server says of them.

import assert from "node:assert/strict";
import { test } from "node:test";

import type { Page } from "playwright-core";

import { ExplainService } from "../../generated/ecotone/v1/explain_pb";
import { ViewerService } from "../../generated/ecotone/v1/viewer_pb";
import {
  button,
  connect,
  fact,
  find,
  inspectorOf,
  region,
  settings,
  showsTick,
  startWorld,
  until,
  V1,
  visit,
} from "./harness";
import { BRIEF_LIVES, SMALL_PACK } from "./worlds";

test("a click on an animal shows its reason", async (context) => {
  const lonely = settings(
    "species.rabbit.count=0",
    "species.fox.count=1",
    "species.fox.looks.size=3",
    "terrain.trees.grass=0",
  );
  const { url, server } = await startWorld(context, [...SMALL_PACK, ...lonely], { pausedAt: 20 });
  const { position } = await connect(context, ViewerService, server).inspect({ ...V1, agent: 1n });
  const { turns } = await connect(context, ExplainService, server).explainMind({
    ...V1,
    agent: 1n,
    tick: 20n,
  });
  assert.ok(position && turns.at(-1)?.reason);

  const viewport = { width: 780, height: 400 };
  const page = await visit(context, `${url}#at=${position.x},${position.y + 0.5},${position.z},0,70,14`, {
    webgl: true,
    viewport,
  });
  // A click finds nothing until the first picture has been drawn.
  await until(async () => {
    await page.mouse.click(viewport.width / 2, viewport.height / 2);
    return inspectorOf(page).isVisible();
  }, "the click to select the fox");
  await inspectorOf(page).getByRole("heading", { name: "Fox 1" }).waitFor();
  assert.equal(await page.locator(".turn .reason").first().textContent(), turns.at(-1)?.reason);
});

test("the search finds a fox, whose decisions, beliefs and intentions are the server's", async (context) => {
  const { url, server } = await startWorld(context, SMALL_PACK, { pausedAt: 150 });
  const explain = connect(context, ExplainService, server);
  const page = await visit(context, url);
  const inspector = inspectorOf(page);
  await find(page, "fox", /^Fox \d+ (fe)?male/);
  const agent = BigInt((await inspector.getByRole("heading", { name: /^Fox/ }).innerText()).slice(4));

  const { turns, mind } = await explain.explainMind({ ...V1, agent, tick: 150n });
  const latest = turns.at(-1);
  assert.ok(latest?.reason && mind && mind.beliefs.length > 0 && mind.intentions.length > 0);
  assert.equal(await inspector.locator(".turn .reason").first().textContent(), latest.reason);
  const terms = (title: string) => region(inspector, title).locator("code").allTextContents();
  assert.deepEqual(await terms("Beliefs"), mind.beliefs);
  assert.deepEqual(await terms("Desires"), mind.desires);
  assert.deepEqual(
    await terms("Intentions"),
    [true, false]
      .flatMap((first) => mind.intentions.filter(({ hasBody }) => hasBody === first))
      .flatMap(({ stack }) => stack.map(({ event }) => event)),
  );

  assert.equal(await inspector.locator(".has-body li .muted").last().innerText(), latest.reason);

  await inspector.locator(".turn").first().click();
  const { deliberations } = await explain.explainDecision({ ...V1, agent, tick: latest.tick });
  await region(inspector, "Plans considered").waitFor();
  assert.deepEqual(
    await terms("Plans considered"),
    deliberations.map(({ event }) => event),
  );
  assert.match(await fact(inspector, "Needs").innerText(), /^hunger 0\.\d\d, thirst/);

  await button(inspector, "Body").click();
  const body = await connect(context, ViewerService, server).inspect({ ...V1, agent });
  assert.equal(await fact(inspector, "Sees").innerText(), `${body.vision.toFixed(1)} tiles`);
  const figures = await inspector.locator(".meter > :last-child").allTextContents();
  assert.deepEqual(
    figures.toSpliced(body.needs.length, 1),
    [...body.needs, ...body.traits].map((value) => value.toFixed(2)),
  );
  assert.equal(
    await inspector.locator(".controller").innerText(),
    "Driven by the server's own mind bdi-pack",
  );

  await page.getByRole("combobox", { name: "Find" }).fill("fox 12");
  await page.getByText("No fox has the number 12. That is Rabbit 12.").waitFor();

  await find(page, "999999", "look it up");
  const refusal = await explain
    .explainLife({ ...V1, agent: 999_999n })
    .catch((error: unknown) => String(error));
  assert.ok(typeof refusal === "string" && refusal.endsWith(await inspector.locator(".refusal").innerText()));
});

test("the dead are explained, and lead to their parents", async (context) => {
  const { url, server, advanceTo } = await startWorld(context, BRIEF_LIVES, { pausedAt: 20 });
  const explain = connect(context, ExplainService, server);
  const page = await visit(context, `${url}#animal=1`);
  const inspector = inspectorOf(page);
  await inspector.locator(".meter", { hasText: "hunger" }).waitFor();

  await advanceTo(400);
  await showsTick(page, 400);
  const founder = await explain.explainLife({ ...V1, agent: 1n });
  assert.ok(founder.death && founder.verdict);
  await inspector.getByText(`Died of ${founder.death.cause}`, { exact: true }).waitFor();
  assert.ok((await inspector.locator(".verdict").innerText()).endsWith(founder.verdict.text));

  const { deaths } = await explain.listDeaths({ ...V1, most: 5 });
  const [earlier, last] = deaths.slice(-2);
  await find(page, "dead rabbit", `Rabbit ${earlier.agent} died of ${earlier.cause}`);
  await inspector.getByRole("heading", { name: `Rabbit ${earlier.agent}`, exact: true }).waitFor();

  await button(page, "Deaths").click();
  await button(region(page, "Recent deaths"), `Rabbit ${last.agent}`).click();
  await button(inspector, "Life").click();
  const { mother } = await explain.explainLife({ ...V1, agent: last.agent });
  await button(fact(inspector, "Mother"), `Rabbit ${mother}`).click();
  await button(fact(inspector, "Young"), `Rabbit ${last.agent}`).waitFor();

  await button(inspector, "Back").click();
  await inspector.getByRole("heading", { name: `Rabbit ${last.agent}`, exact: true }).waitFor();
  await page.goBack();
  await inspector.getByRole("heading", { name: `Rabbit ${earlier.agent}`, exact: true }).waitFor();
});

test("the recording is asked one question at a time, and only for what is on show", async (context) => {
  const { url } = await startWorld(context, SMALL_PACK);
  const page = await visit(context, url);
  const calls = await logCalls(page);
  const count = async (method: string) => (await calls()).filter((line) => line === `+${method}`).length;

  await button(page, "Deaths").click();
  for (const id of [1, 2, 3]) await find(page, String(id), `Rabbit ${id}`);
  await region(page, "Latest decisions").waitFor();
  await button(page, "Populations").click();
  await button(page, "Body").click();
  await fact(inspectorOf(page), "Sees").waitFor();
  const explaining = async () => (await calls()).filter((line) => /^.(Explain|List)/.test(line));
  const before = await explaining();
  // These take longer than the rest between two questions about a mind.
  const inspections = await count("Inspect");
  await until(async () => (await count("Inspect")) > inspections + 10, "more inspections");

  const after = await explaining();
  assert.deepEqual(
    after.slice(before.length).filter((line) => line.startsWith("+")),
    [],
  );
  assert.ok(after.includes("+ListDeaths") && after.includes("+ExplainMind"));
  assert.match(after.map((line) => line[0]).join(""), /^(\+-)+\+?$/);
});

/** Gives a way to read the page's calls so far: "+METHOD" as one is made, and "-METHOD" as it is answered. */
async function logCalls(page: Page): Promise<() => Promise<string[]>> {
  const log = await page.evaluateHandle(() => {
    const lines: string[] = [];
    const original = window.fetch.bind(window);
    window.fetch = (path, init) => {
      const method = (path as string).replace("call/", "");
      lines.push(`+${method}`);
      return original(path, init).finally(() => lines.push(`-${method}`));
    };
    return lines;
  });
  return () => log.jsonValue();
}
