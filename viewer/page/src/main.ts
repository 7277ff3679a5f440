// Joins the parts of the page: the stream fills the model, and the scene and the panels show it.

import { Motion } from "./model/motion";
import { World } from "./model/world";
import { byId } from "./panels/dom";
import { PopulationChart } from "./panels/populations";
import { showConnection, showMissingWebGl, showTime, showWorld } from "./panels/status";
import { Stage } from "./scene/stage";
import { VIEW_NAMES } from "./scene/viewpoints";
import type { Update } from "./stream/decode";
import { watchForever } from "./stream/watch";

const CHART_INTERVAL_MS = 250;

const stage = Stage.create(byId("stage") as HTMLCanvasElement);
if (!stage) showMissingWebGl();
for (const view of VIEW_NAMES) byId(`view-${view}`).addEventListener("click", () => stage?.look(view));

/** The run that the stream describes. The one before stays on show until this has a whole frame. */
let incoming: World | undefined;
let shown: { world: World; motion: Motion; chart: PopulationChart } | undefined;
let chartTimer: number | undefined;

function onUpdate(update: Update): void {
  if (update.case === "scene") incoming = new World(update.value);
  if (!incoming) return;
  if (update.case === "terrainRows") incoming.terrain.apply(update.value);
  if (update.case === "frame") {
    incoming.apply(update.value);
    if (!update.value.more) present(incoming);
  }
}

function present(world: World): void {
  const isNew = shown?.world !== world;
  if (!shown || isNew) shown = { world, motion: new Motion(world), chart: new PopulationChart(world) };
  shown.motion.retarget(performance.now());
  showTime(world);
  if (isNew) {
    showWorld(world);
    shown.chart.update();
    stage?.show(world, shown.motion);
  }
  chartTimer ??= window.setTimeout(() => {
    chartTimer = undefined;
    shown?.chart.update();
  }, CHART_INTERVAL_MS);
}

void watchForever({ onUpdate, onConnection: showConnection });
