// What the canvas shows, and how the camera answers to keys, the mouse and the address.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { test, type TestContext } from "node:test";

import type { MessageInitShape } from "@bufbuild/protobuf";
import type { Page } from "playwright-core";

import { AvatarService, type OrderSchema, ReceiptStatus } from "../../generated/ecotone/v1/avatar_pb";
import { parseAddress } from "../../src/panels/address";
import { eyeOf } from "../../src/scene/camera/pose";
import type { Pose } from "../../src/state";
import { connect, makeFolder, region, settings, startWorld, until, V1, visit } from "./harness";
import { SMALL_FLOCK, SMALL_PACK } from "./worlds";

const viewport = { width: 400, height: 300 };
const FULL = { skip: process.env.ECOTONE_FULL ? false : "needs ECOTONE_FULL=1" };
const MARKUP = "<b>scout</b>";

/** Colours that nothing else in the picture has, in sun or in shade. */
const HUES = {
  magenta: (red: number, green: number, blue: number) => red > 90 && blue > 90 && green < red / 3,
  orange: (red: number, green: number, blue: number) => red > 150 && green < red * 0.65 && blue < red / 5,
  navy: (red: number, green: number, blue: number) => Math.hypot(red - 0x17, green - 0x40, blue - 0x6b) < 8,
  vivid: (...parts: number[]) => Math.max(...parts) - Math.min(...parts) > 90,
};

test("a FIVE map shows its fruit, signs and names, and the camera follows a tractor", async (context) => {
  const folder = await makeFolder(context);
  const config = {
    origin: { x: -46, y: 0, z: -30 },
    distance: { x: 6, y: 6 },
    symbolToPrefabMap: [
      { symbol: "A", prefabName: "Spawner" },
      { symbol: "F", prefabName: "Tree Fruit Variant" },
    ],
  };
  await writeFile(join(folder, "map.txt"), "FA\n");
  await writeFile(join(folder, "map_config.json"), JSON.stringify(config));
  const { url, server, operator } = await startWorld(context, [folder, "--no-record"]);
  const bySpawner = { case: "position", value: { x: -35, y: 0, z: -32 } } as const;
  const createTractor = {
    avatar: "scout",
    kind: {
      case: "create",
      value: { type: "Tractor", label: MARKUP, place: { case: "spawner", value: "Spawner 1" } },
    },
  } as const;
  await give(context, server, [
    createTractor,
    { avatar: "scout", kind: { case: "colour", value: { r: 1, g: 0, b: 1, a: 1 } } },
    { avatar: "probe", kind: { case: "create", value: { type: "THArtifact", place: bySpawner } } },
  ]);
  await operator.steer({ ...V1, paused: true });

  const page = await openScene(context, `${url}#at=-40,1.5,-30,0,15,16`);
  const middleOf = (hue: keyof typeof HUES) => until(() => findHue(page, hue), `something ${hue}`);
  assert.ok(Math.abs((await middleOf("magenta")) - viewport.width / 2) < 10, "the tractor is at its spawner");
  assert.ok((await middleOf("orange")) < viewport.width * 0.4, "the fruit is to its west");
  assert.ok((await middleOf("navy")) > viewport.width * 0.6, "the sign is to its east");
  await page.locator("#labels").getByText(MARKUP, { exact: true }).waitFor();
  assert.equal(await page.locator("#labels b").count(), 0);

  await page.mouse.dblclick(viewport.width / 2, viewport.height / 2);
  await until(() => viewOf(page).mode === "follow", "the camera to follow");
  assert.deepEqual(viewOf(page).selection, { kind: "avatar", name: "scout" });
  await operator.steer({ ...V1, paused: false, pace: 10 });
  await give(context, server, [
    createTractor,
    { avatar: "scout", kind: { case: "moveTo", value: { x: 0, z: -60 } } },
  ]);
  await operator.steer({ ...V1, paused: true });
  await until(async () => (await findHue(page, "orange")) === undefined, "the tree to be left behind");
  assert.ok(Math.abs((await middleOf("magenta")) - viewport.width / 2) < 20);
});

test("each camera is moved by keys and by the mouse, and at rest nothing is drawn", async (context) => {
  const { url } = await startWorld(context, [...SMALL_FLOCK, "--no-record"], { pausedAt: 2 });
  const page = await openScene(context, `${url}#at=24,10,24,90,30,20`);
  /** Does something, and waits for the address to show what it should lead to. */
  const leadsTo = async (
    what: string,
    act: () => Promise<void>,
    holds: (now: Pose, was: Pose) => boolean,
  ) => {
    const was = await until(() => viewOf(page).pose, "a pose");
    await act();
    await until(() => holds(viewOf(page).pose ?? was, was), what);
  };
  const press =
    (...keys: string[]) =>
    async () => {
      for (const key of keys) await page.keyboard.press(key);
    };
  const dragRight = async () => {
    await page.mouse.move(100, 100);
    await page.mouse.down();
    await page.mouse.move(160, 100);
    await page.mouse.up();
  };
  const eyeStays = (now: Pose, was: Pose) => eyeOf(now).distanceTo(eyeOf(was)) < 0.01;

  await leadsTo(
    "a pan east, and a zoom",
    press("1", "w", "+"),
    (now, was) => now.x > was.x && now.distance < was.distance,
  );
  await leadsTo("an orbit", dragRight, (now, was) => now.yaw > was.yaw && now.x === was.x);
  await leadsTo(
    "a look round",
    () => press("2")().then(dragRight),
    (now, was) => now.yaw > was.yaw && eyeStays(now, was),
  );
  await leadsTo("a climb", press("Space"), (now, was) => eyeOf(now).y > eyeOf(was).y + 0.1);
  await leadsTo("a descent", press("Control"), (now, was) => eyeOf(now).y < eyeOf(was).y - 0.1);
  await leadsTo("the map", press("3"), ({ yaw, pitch }) => yaw === 0 && pitch === 90);
  await leadsTo("a pan west", dragRight, (now, was) => now.x < was.x && now.pitch === 90);
  await page.keyboard.press("Enter");
  await until(() => viewOf(page).selection, "Enter to select a bird");

  await until(
    () =>
      page.evaluate(async () => {
        const gl = document.querySelector("canvas")?.getContext("webgl2");
        if (!gl) throw new Error("the canvas has no context");
        const clear = gl.clear.bind(gl);
        let pictures = 0;
        gl.clear = (mask) => {
          pictures++;
          clear(mask);
        };
        for (let frame = 0; frame < 40; frame++) await new Promise(requestAnimationFrame);
        return pictures === 0;
      }),
    "forty frames with no picture",
  );
});

test("an animal that is followed shows through the trees in front of it", async (context) => {
  const changes = settings(
    `terrain.drawing="${[".........", ".........", ...Array<string>(9).fill("TTTTTTTTT")].join("\\n")}"`,
    "species.rabbit.count=0",
    "species.fox.count=1",
    "species.fox.founders.at=[[4.5, 9.5]]",
    'species.fox.looks={ male = "#FF00FF", female = "#FF00FF", size = 1 }',
  );
  const { url } = await startWorld(context, [...SMALL_PACK, "--no-record", ...changes], { pausedAt: 0 });
  const viewer = await openScene(context, `${url}#animal=1&camera=follow&at=4.5,5,9.5,0,8,9`);
  await until(() => findHue(viewer, "magenta"), "the fox");
});

test("each overlay and each colouring puts colour on a grey world", FULL, async (context) => {
  const grey = 'male = "#888888", female = "#888888"';
  const changes = settings(
    "species.fox.breeding={ urge_seconds = 1, condition = 1, territory = 12 }",
    `species.fox.looks={ shape = "rabbit", ${grey} }`,
    `species.starling={ count = 60, boid = {}, looks = { shape = "bird", ${grey} }, flock = { perception = 8 } }`,
  );
  const { bareUrl, operator } = await startWorld(context, [...SMALL_PACK, "--no-record", ...changes], {
    pausedAt: 300,
  });
  // The scenery is muted under any colouring, and the server's own animals are grey in this one.
  const greyWorld = `${bareUrl}#camera=map&colour=controller`;
  const page = await openScene(context, greyWorld);
  const overlays = ["perception", "visits", "clusters", "territories", "regions", "search", "messages"];
  const colourings = ["speed", "energy", "intention"].map((name) => greyWorld.replace("controller", name));
  for (const address of [...overlays.map((name) => `${greyWorld}&show=${name}`), ...colourings]) {
    await page.goto(greyWorld);
    await until(async () => (await findHue(page, "vivid")) === undefined, "a grey world");
    await page.goto(address);
    await until(async () => {
      await operator.steer({ ...V1, steps: 5 });
      return findHue(page, "vivid");
    }, `colour at ${address}`);
  }
});

/** With the panels hidden. */
async function openScene(context: TestContext, url: string): Promise<Page> {
  const page = await visit(context, url, { webgl: true, viewport });
  await page.keyboard.press("h");
  await page.locator(".dock").waitFor({ state: "detached" });
  return page;
}

function viewOf(page: Page) {
  return parseAddress(new URL(page.url()).hash).view;
}

/** Gives orders to avatars, and waits until all have been carried out. */
async function give(context: TestContext, server: string, orders: MessageInitShape<typeof OrderSchema>[]) {
  const requests = new PassThrough({ objectMode: true });
  requests.write({ message: { case: "hello", value: { ...V1, key: "the test" } } });
  requests.write({ message: { case: "orders", value: { orders } } });
  let unanswered = orders.length;
  for await (const { message } of connect(context, AvatarService, server).drive(requests)) {
    for (const { status, problem } of message.case === "receipts" ? message.value.receipts : []) {
      assert.notEqual(status, ReceiptStatus.REFUSED, problem);
      if (--unanswered === 0) requests.end();
    }
  }
}

/** The mean x of the pixels that have a hue. Undefined if hardly any has. */
async function findHue(page: Page, hue: keyof typeof HUES): Promise<number | undefined> {
  const pixels = await page.evaluate(
    async (png) => {
      const picture = await createImageBitmap(new Blob([new Uint8Array(png)]));
      const { width, height } = picture;
      const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
      if (!copy) throw new Error("this browser has no 2D canvas");
      copy.drawImage(picture, 0, 0);
      return new Uint8Array(copy.getImageData(0, 0, width, height).data.buffer);
    },
    new Uint8Array(await page.screenshot({ mask: [region(page, "Legend")], maskColor: "#000" })),
  );
  let sum = 0;
  let count = 0;
  for (let at = 0; at < pixels.length; at += 4) {
    if (!HUES[hue](pixels[at], pixels[at + 1], pixels[at + 2])) continue;
    sum += (at / 4) % viewport.width;
    count++;
  }
  return count >= 10 ? sum / count : undefined;
}
