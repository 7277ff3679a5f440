// What an operator can do from the page.

import assert from "node:assert/strict";
import { test } from "node:test";

import { AgentService } from "../../generated/ecotone/v1/agent_pb";
import {
  button,
  connect,
  fact,
  numberIn,
  region,
  settings,
  showsTick,
  startProcess,
  startWorld,
  stripValue,
  until,
  V1,
  visit,
} from "./harness";
import { SMALL_FLOCK, SMALL_PACK } from "./worlds";

test("the world pauses, steps one tick at a time, and takes another speed", async (context) => {
  const { url, operator, tick } = await startWorld(context, [...SMALL_PACK, "--no-record"]);
  const page = await visit(context, url);
  await button(page, "Pause").click();
  await page.locator("#badge", { hasText: "Paused" }).waitFor();
  const paused = await tick();
  await showsTick(page, paused);
  for (const steps of [1, 2, 3]) {
    await button(page, "Step").click();
    await showsTick(page, paused + steps);
  }
  await page.getByLabel("Speed").selectOption("10×");
  await until(async () => (await operator.steer(V1)).transport?.pace === 10, "the new pace");
  assert.equal(await tick(), paused + 3);

  await page.getByLabel("Speed").press("p");
  await until(async () => (await numberIn(page.locator("#tick"))) > paused + 20, "the world to go on");
  assert.equal(await page.getByLabel("Speed").inputValue(), "10");
});

test("a flock loses its order when a slider adds noise, and regains it", async (context) => {
  const calm = settings("sky.vicsek.noise=0.1", "sky.vicsek.radius=3", "species.particle.count=150");
  const { url } = await startWorld(context, ["vicsek", ...calm, "--no-record", "--pace", "10"]);
  const page = await visit(context, url);
  const polarisationBecomes = async (fits: (value: number) => boolean) => {
    await button(page, "Charts").click();
    await button(page, "Flocks").click();
    await until(async () => fits(await numberIn(stripValue(page, "polarisation"))), "the flock to respond");
    await button(page, "Tune").click();
  };
  await button(page, "Tune").click();
  const noise = page.getByRole("slider", { name: "Noise" });
  assert.equal(await noise.inputValue(), "0.1");
  await polarisationBecomes((value) => value > 0.95);

  const box = await noise.boundingBox();
  assert.ok(box);
  await page.mouse.move(box.x + 8, box.y + box.height / 2);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width, box.y + box.height / 2, { steps: 8 });
  await page.mouse.up();
  await polarisationBecomes((value) => value < 0.25);

  await noise.press("Home");
  await polarisationBecomes((value) => value > 0.95);
});

test("weights and wind are set in a paused world, and a value that is out of range is held back", async (context) => {
  const { url, operator } = await startWorld(context, [...SMALL_FLOCK, "--no-record"], { pausedAt: 5 });
  const page = await visit(context, url);
  const becomes = (key: string, value: number) =>
    until(
      async () => Number((await operator.getSettings(V1)).values[key]) === value,
      `${key} to be ${value}`,
    );
  await button(page, "Tune").click();
  await page.getByRole("slider", { name: "Cohesion" }).fill("1.5");
  await becomes("species.starling.flock.cohesion_weight", 1.5);
  await page.getByText("Wind", { exact: true }).click();
  await page.getByRole("slider", { name: "To the north" }).fill("-4");
  await page.getByRole("slider", { name: "Upwards" }).fill("1");
  await becomes("sky.wind.velocity.1", 1);
  await becomes("sky.wind.velocity.2", -4);
  await becomes("sky.wind.velocity.0", 0.5);

  const topSpeed = page.getByLabel("Top speed, exactly");
  await topSpeed.fill("1");
  await topSpeed.press("Enter");
  const alert = region(page, "Tune").getByRole("alert");
  assert.equal(await alert.innerText(), "“Top speed” cannot be less than “Least speed”, which is 3.");
  assert.deepEqual([await topSpeed.inputValue(), await topSpeed.getAttribute("aria-invalid")], ["1", "true"]);
  await page.getByRole("slider", { name: "Top speed" }).press("Home");
  await becomes("species.starling.flock.max_speed", 3);

  await page.getByLabel("Noise, exactly").fill("-1");
  await page.keyboard.press("Enter");
  await alert.getByText("Noise must be from 0 to 1,000,000.").waitFor();
  await topSpeed.fill("1");
  await button(page, "Charts").click();
  await page.getByText("What was typed for “Top speed” was not sent.").waitFor();
});

test("a run is reset, and replaced by a new world", async (context) => {
  const { url, server, operator } = await startWorld(context, SMALL_PACK, { pausedAt: 30 });
  const page = await visit(context, `${url}#animal=3`, { viewport: { width: 1100, height: 600 } });
  await page.getByRole("heading", { name: "Rabbit 3" }).waitFor();
  await button(page, "World").click();
  await button(page, "Reset").click();
  await showsTick(page, 0);
  assert.equal(await page.title(), "pack · Ecotone");
  assert.equal(
    await page.getByRole("heading", { name: "Rabbit 3" }).count(),
    0,
    "ids mean nothing in another run",
  );

  const scenario = page.getByRole("combobox", { name: "Scenario" });
  await page.getByLabel("Seed", { exact: true }).fill("77");
  await page.getByLabel("Width").fill("0");
  await scenario.selectOption("orchard");
  await page.getByLabel("Margin").waitFor();
  assert.equal(await page.getByLabel("Width").count(), 0);
  await scenario.selectOption("famine");
  await button(page, "Charts").click();
  await button(page, "World").click();
  await page.getByText("3 changes for the next world.").waitFor();
  await button(page, "Start new world").click();
  const alert = region(page, "World").getByRole("alert");
  assert.equal(await alert.innerText(), "Width must be from 1 to 16,384.");
  assert.equal(await page.getByLabel("Width").getAttribute("aria-invalid"), "true");
  const isInSight = (element: Element) => {
    const { x, bottom } = element.getBoundingClientRect();
    return document.elementFromPoint(x + 20, bottom - 2) === element;
  };
  assert.ok((await alert.evaluate(isInSight)) && (await page.getByLabel("Width").evaluate(isInSight)));

  await page.getByLabel("Width").fill("40");
  await page.getByLabel("Depth").fill("56");
  await page.getByLabel("Stepped").check();
  await page.getByText("Founders").click();
  await page.getByLabel("rabbit").fill("12");
  await button(page, "Start new world").click();
  await page.getByRole("heading", { name: "famine" }).waitFor();
  assert.equal(await page.locator("#seed").innerText(), "seed 77");
  const { world } = await connect(context, AgentService, server).describe({});
  assert.deepEqual([world?.width, world?.depth], [40, 56]);
  assert.equal((await operator.getSettings(V1)).values["terrain.stepped"], "true");
  await button(page, "Charts").click();
  assert.equal(await stripValue(page, "rabbit").innerText(), "12");
});

test("an agent process is listed with its latency, and with the deadlines that it misses", async (context) => {
  const { url, server } = await startWorld(context, [
    ...SMALL_PACK,
    "--no-record",
    "--wait-for",
    "1",
    "--patience",
    "600",
  ]);
  const page = await visit(context, `${url}#animal=31`);
  await page.getByText("The world waits for 1 more agent process to join.").waitFor();
  await button(page, "Agents").click();
  const agents = startProcess(context, ["agents", "--server", server, "--species", "fox"]);
  const listed = page.locator(".process");
  await listed.getByText(/^6 animals · [1-9]/).waitFor();
  await until(async () => (await numberIn(fact(listed, "Worst"))) > 0, "a latency");
  assert.equal(
    await page.locator(".controller", { hasText: "agent process" }).locator("b").innerText(),
    await listed.locator("b").innerText(),
  );

  const missed = await numberIn(fact(listed, "Misses"));
  void agents.stop("SIGSTOP");
  await listed.getByText("behind").waitFor();
  assert.ok((await numberIn(fact(listed, "Misses"))) > missed);
});
