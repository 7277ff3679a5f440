// Keeps the store and the browser's address in step, and drops what belonged to another world.

import type { World } from "../model/world";
import type { Store } from "../state";
import { formatAddress, parseAddress, type View, VIEW_KEYS } from "./address";
import type { Session } from "./session";

/** Browsers refuse to change the address many times a second. */
const WRITE_MS = 350;

export function keepAddress(store: Store, session: Session): void {
  /** What the view is of. An address names no run. */
  let subject: { name?: string; map?: string; runId?: string } = {};
  let timer: number | undefined;
  let known = "";

  const read = () => {
    known = location.hash;
    const { view, world, tick } = parseAddress(known);
    for (const key of VIEW_KEYS) store.set(key, view[key]);
    store.set("linkedTick", tick);
    subject = { name: world };
    if (session.world) meet(session.world);
  };
  const meet = ({ info, runId }: World) => {
    const next = { name: info.name, map: [info.width, info.depth, info.originX, info.originZ].join(), runId };
    const differs = (key: keyof typeof next) => subject[key] !== undefined && subject[key] !== next[key];
    if (differs("name") || differs("runId")) {
      store.set("selection", undefined);
      store.set("linkedTick", undefined);
    }
    if (differs("name") || differs("map")) store.set("pose", undefined);
    subject = next;
  };
  const write = () => {
    timer = undefined;
    // The user has just changed the address, and its event is on its way.
    if (location.hash !== known || !session.world) return;
    const hash = addressOf(store, session.world);
    if (hash !== known) history.replaceState(null, "", hash);
    known = location.hash;
  };
  const writeSoon = () => {
    timer ??= window.setTimeout(write, WRITE_MS);
  };

  store.on("selection", (selection) => {
    if (!selection && store.get("mode") === "follow") store.set("mode", "orbit");
  });
  read();
  addEventListener("hashchange", read);
  for (const key of VIEW_KEYS) store.on(key, writeSoon);
  session.on(() => {
    if (session.world) meet(session.world);
    writeSoon();
  });
}

function addressOf(store: Store, world: World): string {
  const view = Object.fromEntries(VIEW_KEYS.map((key) => [key, store.get(key)])) as View;
  const standsAt = world.transport.paused ? world.tick : undefined;
  const tick = world.scene.timeline && (store.get("linkedTick") ?? standsAt);
  return formatAddress({ view, world: world.info.name, tick });
}
