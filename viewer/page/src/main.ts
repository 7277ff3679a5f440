// Joins the parts of the page: the stream fills the model, and the scene and the panels show it.

import "./styles/index.css";

import { Motion } from "./model/motion";
import { World } from "./model/world";
import { showPanels } from "./panels/app";
import { addFont } from "./panels/font";
import { syncAddress } from "./panels/location";
import { Session } from "./panels/session";
import { Viewport } from "./scene/viewport";
import { Store } from "./state";
import type { Update } from "./stream/decode";
import { FocusSender } from "./stream/focus";
import { takeSecret } from "./stream/secret";
import { watchForever } from "./stream/watch";

const store = new Store();
const session = new Session();
const focus = new FocusSender();

takeSecret();
addFont();
const pushHistoryEntry = syncAddress(store, session);
const viewport = Viewport.create(byId("stage") as HTMLCanvasElement, store, focus);
showPanels({ store, session, pushHistoryEntry, showView: viewport?.showView.bind(viewport) }, byId("panels"));

/** The run that the stream describes. The previous run stays on screen until this one has a whole frame. */
let incoming: World | undefined;
let shown: { world: World; motion: Motion } | undefined;

function onUpdate(update: Update): void {
  if (update.case === "scene") incoming = new World(update.value);
  if (!incoming) return;
  if (update.case === "terrainRows") incoming.terrain.apply(update.value);
  if (update.case === "mapObjects") incoming.objects.apply(update.value);
  if (update.case === "frame") {
    incoming.apply(update.value);
    if (!update.value.more) present(incoming);
  }
}

function present(world: World): void {
  // The session comes first, because it drops a camera pose that belonged to another map.
  session.present(world);
  if (!viewport) return;
  if (shown?.world !== world) shown = { world, motion: new Motion(world) };
  shown.motion.retarget(performance.now());
  viewport.show(world, shown.motion);
}

function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`index.html has no #${id}`);
  return found;
}

void watchForever({ onUpdate, onConnection: session.connect.bind(session) }, focus);
