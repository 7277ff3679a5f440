// The population chart: a strip for each species, on one time axis. Each strip runs from zero to its own peak,
// so that a few hawks are as legible as thousands of plants.

import type { Sample } from "../model/history";
import type { World } from "../model/world";
import { byId, element, svgElement } from "./dom";
import { formatColour, formatCount, formatDuration } from "./format";

const PLANT_COLOUR = 0x62b048;
/** The sides of a strip's own coordinates, which are stretched to fit. */
const SIDE = 1000;

export class PopulationChart {
  private readonly strips: Strip[];
  /** From 0 to 1: where on the time axis the pointer is. */
  private pointer: number | undefined;

  constructor(private readonly world: World) {
    const animals = world.info.species.map(({ name, looks }) => new Strip(name, looks?.maleColour ?? 0));
    this.strips = [new Strip("plant", PLANT_COLOUR), ...animals];
    const list = element("ul", "strips", ...this.strips.map(({ row }) => row));
    list.addEventListener("pointermove", ({ clientX }) => {
      const { left, width } = list.getBoundingClientRect();
      this.pointer = Math.min(Math.max((clientX - left) / width, 0), 1);
      this.update();
    });
    list.addEventListener("pointerleave", () => {
      this.pointer = undefined;
      this.update();
    });
    byId("chart").replaceChildren(list);
  }

  update(): void {
    const { samples } = this.world.history;
    if (samples.length === 0) return;
    const [first, last] = [samples[0], samples[samples.length - 1]];
    const ticks = Math.max(last.tick - first.tick, 1);
    const xOf = ({ tick }: Sample) => ((tick - first.tick) / ticks) * SIDE;
    const { pointer } = this;
    const pointed =
      pointer === undefined ? undefined : samples.findLast((sample) => xOf(sample) <= pointer * SIDE);

    const xs = samples.map(xOf);
    this.strips.forEach((strip, series) => {
      const counts = samples.map((sample) => sample.counts.at(series) ?? 0);
      strip.plot(xs, counts);
      strip.read((pointed ?? last).counts.at(series) ?? 0, pointed && xOf(pointed));
    });
    // A world without plants has no use for their strip.
    this.strips[0].row.hidden = samples.every(({ counts }) => counts[0] === 0);

    const timeOf = ({ tick }: Sample) => formatDuration(tick * this.world.info.tickSeconds);
    byId("axis-start").textContent = timeOf(first);
    byId("axis-label").textContent = pointed ? `counts at ${timeOf(pointed)}` : "simulated time";
    byId("axis-end").textContent = timeOf(last);
  }
}

class Strip {
  readonly row: HTMLElement;
  private readonly count = element("span", "count");
  private readonly peak = element("span", "peak");
  private readonly area = svgElement("path", { class: "area" });
  private readonly line = svgElement("path", { class: "line" });
  private readonly cursor = svgElement("path", { class: "cursor" });

  constructor(name: string, colour: number) {
    const viewBox = `0 0 ${SIDE} ${SIDE}`;
    const plot = svgElement("svg", { viewBox, preserveAspectRatio: "none", "aria-hidden": "true" });
    plot.append(this.area, this.line, this.cursor);
    const legend = [element("span", "swatch"), element("span", "species", name), this.peak, this.count];
    this.row = element("li", "strip", element("div", "legend", ...legend), plot);
    this.row.style.setProperty("--coat", formatColour(colour));
  }

  plot(xs: number[], counts: number[]): void {
    const peak = Math.max(...counts);
    const points = counts.map(
      (count, at) => `${xs[at].toFixed(1)} ${Math.round(SIDE * (1 - count / (peak || 1)))}`,
    );
    const line = `M${points.join("L")}`;
    this.line.setAttribute("d", line);
    this.area.setAttribute("d", `${line}V${SIDE}H0Z`);
    this.peak.textContent = `peak ${formatCount(peak)}`;
  }

  read(count: number, cursorX: number | undefined): void {
    this.count.textContent = formatCount(count);
    this.cursor.setAttribute("d", cursorX === undefined ? "" : `M${cursorX} 0V${SIDE}`);
  }
}
