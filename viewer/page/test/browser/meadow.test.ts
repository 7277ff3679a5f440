// The page in a real browser, against the processes of a real `ecotone demo`.
//
// ECOTONE_BIN names the binary (default: the debug build) and CHROMIUM the browser (default: /usr/bin/chromium).

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { test, type TestContext } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium, type Page } from "playwright-core";

const TARGET = fileURLToPath(new URL("../../../../target", import.meta.url));
/** Ends a test that hangs. Nothing is asserted about speed. */
const PATIENCE_MS = 300_000;
/** The colour of no ground, tree or other animal. */
const FOX_COAT = "#FF6A00";

type Pixel = [x: number, y: number];

test("the demo's page shows a meadow in which animals move", { timeout: PATIENCE_MS }, async (context) => {
  const coats = ["male", "female"].flatMap((sex) => ["--set", `species.fox.looks.${sex}="${FOX_COAT}"`]);
  const demo = await startDemo(context, coats);
  const page = await openPage(context);
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error") errors.push(message.text());
  });

  await page.goto(demo.url);
  await page.locator("#badge", { hasText: "Live" }).waitFor();
  assert.equal(await page.title(), "meadow · Ecotone");
  const charted = await page.locator(".strip .species").allTextContents();
  assert.deepEqual(charted, ["plant", "rabbit", "fox", "bird", "hawk"]);
  for (const count of await page.locator(".strip .count").allTextContents()) assert.match(count, /^[1-9]/);
  await page.screenshot({ path: resolve(TARGET, "screenshots/meadow.png") });

  // From above every fox is in view. The camera stands still, so a coat in a new place has walked there.
  await page.getByRole("button", { name: "From above" }).click();
  const before = await foxPixels(page);
  assert.ok(before.length > 50, `only ${before.length} pixels show foxes`);
  const isNew = ([x, y]: Pixel) => before.every(([oldX, oldY]) => Math.hypot(x - oldX, y - oldY) > 3);
  let after = before;
  while (after.filter(isNew).length < before.length / 5) after = await foxPixels(page);
  assert.deepEqual(errors, []);

  assert.deepEqual(await demo.interrupt(), [0, null]);
});

async function startDemo(context: TestContext, flags: string[]) {
  const binary = process.env.ECOTONE_BIN ?? resolve(TARGET, "debug/ecotone");
  const always = [
    "demo",
    "meadow",
    "--json",
    "--quiet",
    "--no-record",
    "--backend",
    "cpu",
    "--listen",
    "127.0.0.1:0",
  ];
  const child = spawn(binary, [...always, ...flags], { stdio: ["ignore", "pipe", "inherit"] });
  // Its two children end with it, even when it is killed.
  context.after(() => child.kill("SIGKILL"));
  const exit = once(child, "exit");
  const [line] = (await Promise.race([once(createInterface(child.stdout), "line"), exit])) as unknown[];
  assert.ok(typeof line === "string", "the demo ended without printing an address");
  const { listening } = JSON.parse(line) as { listening: string };
  const interrupt = () => {
    child.kill("SIGINT");
    return exit;
  };
  return { url: `http://${listening}/`, interrupt };
}

async function openPage(context: TestContext): Promise<Page> {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
  });
  context.after(() => browser.close());
  // With reduced motion the camera jumps to each view.
  const page = await browser.newPage({ viewport: { width: 960, height: 540 }, reducedMotion: "reduce" });
  page.setDefaultTimeout(PATIENCE_MS);
  return page;
}

/** Where the next picture has the colour of a fox, in sun or in shade. */
function foxPixels(page: Page): Promise<Pixel[]> {
  return page.locator("#stage").evaluate(async (canvas: HTMLCanvasElement) => {
    // A WebGL canvas can be read only in the frame that drew it.
    await new Promise(requestAnimationFrame);
    const { width, height } = canvas;
    const copy = new OffscreenCanvas(width, height).getContext("2d");
    if (!copy) throw new Error("this browser has no 2D canvas");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, width, height);
    const found: Pixel[] = [];
    for (let pixel = 0; pixel < width * height; pixel++) {
      const [red, green, blue] = [data[pixel * 4], data[pixel * 4 + 1], data[pixel * 4 + 2]];
      if (red > 150 && green < red * 0.6 && blue < red * 0.15)
        found.push([pixel % width, Math.floor(pixel / width)]);
    }
    return found;
  });
}
