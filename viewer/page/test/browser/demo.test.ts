// The page of a real `ecotone demo`, which is what a newcomer sees first.

import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";

import type { Page } from "playwright-core";

import { settings, startListening, TARGET, until, visit } from "./harness";

/** The colour of no ground, tree or other animal. */
const FOX_COAT = "#FF6A00";

/** Drawing in software is slow, so only the full run has the whole meadow. */
const SIZE = process.env.ECOTONE_FULL
  ? []
  : settings(
      "terrain.width=80",
      "terrain.depth=80",
      "species.rabbit.count=100",
      "species.fox.count=25",
      "species.bird.count=20",
      "species.hawk.count=3",
    );

type Pixel = [x: number, y: number];

test("the demo's page shows a meadow in which animals move", async (context) => {
  const coats = settings(...["male", "female"].map((sex) => `species.fox.looks.${sex}="${FOX_COAT}"`));
  const demo = await startListening(context, [
    "demo",
    "meadow",
    "--no-record",
    "--backend",
    "cpu",
    ...SIZE,
    ...coats,
  ]);
  const page = await visit(context, `${demo.url}#camera=map`, {
    webgl: true,
    viewport: { width: 770, height: 360 },
  });
  assert.equal(await page.title(), "meadow · Ecotone");
  assert.deepEqual(await page.locator(".strip-name").allTextContents(), [
    "plant",
    "rabbit",
    "fox",
    "bird",
    "hawk",
  ]);
  for (const count of await page.locator(".strip-value").allTextContents()) assert.match(count, /^[1-9]/);

  // The chart of the foxes has their colour too.
  await page.keyboard.press("h");
  await page.locator(".dock").waitFor({ state: "detached" });
  // On the map every fox is in view. The camera stands still, so a coat in a new place has walked there.
  const before = await until(async () => {
    const pixels = await foxPixels(page);
    return pixels.length > 50 ? pixels : undefined;
  }, "foxes in the picture");
  const isNew = ([x, y]: Pixel) => before.every(([oldX, oldY]) => Math.hypot(x - oldX, y - oldY) > 3);
  await until(async () => (await foxPixels(page)).filter(isNew).length > before.length / 5, "foxes to move");

  await page.goto("about:blank");
  assert.deepEqual(await demo.stop("SIGINT"), [0, null]);
});

/** Where the page has the colour of a fox, in sun or in shade. */
async function foxPixels(page: Page): Promise<Pixel[]> {
  const png = await page.screenshot({ path: resolve(TARGET, "screenshots/meadow.png") });
  return page.evaluate(async (base64) => {
    const picture = await createImageBitmap(
      new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]),
    );
    const { width, height } = picture;
    const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    if (!copy) throw new Error("this browser has no 2D canvas");
    copy.drawImage(picture, 0, 0);
    const { data } = copy.getImageData(0, 0, width, height);
    const found: Pixel[] = [];
    for (let pixel = 0; pixel < width * height; pixel++) {
      const red = data[pixel * 4];
      const green = data[pixel * 4 + 1];
      const blue = data[pixel * 4 + 2];
      if (red > 150 && green < red * 0.6 && blue < red * 0.15)
        found.push([pixel % width, Math.floor(pixel / width)]);
    }
    return found;
  }, png.toString("base64"));
}
