// Owns the canvas, and renders the current run whenever something has changed.

import "./stage.css";

import { Fog, Scene, WebGLRenderer } from "three";

import type { Motion } from "../model/motion";
import type { World } from "../model/world";
import type { State, Store, ViewName } from "../state";
import type { FocusSender } from "../stream/focus";
import { type Scheme, schemeFor } from "./animals/colouring";
import { Budget } from "./camera/budget";
import { Director } from "./camera/director";
import { Handling } from "./camera/handling";
import { Lens } from "./camera/lens";
import { MAP_TO_SCENE } from "./camera/rig";
import { Wishes } from "./camera/wishes";
import { HAZE } from "./land/sky";
import { Landscape } from "./landscape";
import { noiseTexture } from "./noise";
import { Labels } from "./overlays/labels";
import { Overlays } from "./overlays/overlays";

const MOST_PIXEL_RATIO = 2;
/** Choosing a view of the animals needs those that are out of view too. This is the longest wait for them. */
const GATHERING_MS = 1500;

/** What belongs to one run. */
interface Show {
  landscape: Landscape;
  overlays: Overlays;
  wishes: Wishes;
  scheme?: Scheme;
}

export class Stage {
  private readonly scene = new Scene();
  private readonly fog = new Fog(HAZE);
  private readonly noise = noiseTexture();
  private readonly reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  private readonly budget = new Budget(location.search);
  private readonly labels = new Labels(document.getElementById("labels") ?? document.body);
  private readonly renderer: WebGLRenderer;
  private readonly director: Director;
  private readonly handling: Handling;
  private current: Show | undefined;
  private isDue = false;
  /** When the last render began, if it asked for another straight away. */
  private rollingSinceMs: number | undefined;
  /** Set while a view of the animals waits for those that are out of view. */
  private gatheringTimer: number | undefined;

  /** Undefined if the browser has no WebGL 2. */
  static create(canvas: HTMLCanvasElement, store: Store, focus: FocusSender): Stage | undefined {
    const context = canvas.getContext("webgl2", { antialias: true, alpha: false, stencil: true });
    return context ? new Stage(canvas, context, store, focus) : undefined;
  }

  private constructor(
    private readonly canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
    private readonly store: Store,
    private readonly focus: FocusSender,
  ) {
    this.renderer = new WebGLRenderer({ canvas, context, stencil: true });
    this.renderer.shadowMap.enabled = true;
    this.renderer.setClearColor(HAZE);
    this.renderer.clear();
    this.scene.fog = this.fog;
    this.director = new Director(store, this.redraw);
    this.handling = new Handling(canvas, store, this.director, this.redraw);

    for (const key of ["selection", "inspected", "overlays", "searching", "controllers"] as const)
      store.on(key, this.redraw);
    store.on("colourBy", () => {
      if (this.current) this.current.scheme = undefined;
      this.redraw();
    });
    new ResizeObserver(this.redraw).observe(canvas);
    // The shadow map, which is seldom drawn, was lost with the context.
    canvas.addEventListener("webglcontextrestored", () => {
      this.current?.landscape.lighting.redrawShadows();
      this.redraw();
    });
  }

  /** To be called after each whole frame. */
  show(world: World, motion: Motion): void {
    if (this.current?.landscape.world !== world) this.build(world, motion);
    this.current?.overlays.noteFrame();
    const holdsAll = world.census?.animals.every((count, species) => world.inFocus[species] >= count);
    if (this.gatheringTimer !== undefined && holdsAll) this.go("animals");
    this.redraw();
  }

  look(view: ViewName): void {
    if (view === "whole") this.go(view);
    else
      this.gatheringTimer ??= window.setTimeout(() => {
        this.go(view);
      }, GATHERING_MS);
    this.redraw();
  }

  private go(view: ViewName): void {
    clearTimeout(this.gatheringTimer);
    this.gatheringTimer = undefined;
    this.director.look(view);
  }

  private build(world: World, motion: Motion): void {
    this.current?.overlays.dispose();
    this.current?.landscape.dispose();
    const landscape = new Landscape(world, motion, this.noise, this.redraw);
    const overlays = new Overlays(landscape, this.store, this.labels, this.redraw);
    landscape.group.add(overlays.group).applyMatrix4(MAP_TO_SCENE);
    this.scene.add(landscape.group);
    this.fog.color.set(HAZE).multiply(landscape.lighting.daylight);
    this.current = { landscape, overlays, wishes: new Wishes(this.store, world.info) };
    this.fitCanvas();
    this.director.show(landscape);
  }

  private readonly redraw = (): void => {
    if (this.isDue) return;
    this.isDue = true;
    requestAnimationFrame(() => {
      this.isDue = false;
      if (this.current) this.draw(this.current, performance.now());
    });
  };

  private draw(show: Show, nowMs: number): void {
    const { store, director, handling, budget } = this;
    const { landscape, overlays, wishes } = show;
    const { world, motion } = landscape;
    const { rig } = director;
    motion.advance(nowMs);
    handling.applyKeys(nowMs);
    director.update(nowMs, handling.picture?.lens);
    const lens = this.focusCamera(landscape.reach);
    landscape.sightline.aim(store.get("mode"), lens.eye.distanceTo(lens.target));
    handling.picture = { lens, cast: landscape };

    show.scheme ??= schemeFor(store.get("colourBy"), world, motion);
    const { scheme } = show;
    this.report("overlayLegends", overlays.update(lens, scheme));
    landscape.update(lens, scheme, this.reducedMotion.matches ? 0 : motion.pacer.runningMs / 1000);
    this.report("legend", scheme.legend(store.get("controllers")));
    this.renderer.render(this.scene, rig.camera);

    if (this.rollingSinceMs !== undefined) budget.note(nowMs - this.rollingSinceMs, world.animals.count);
    const everywhere = rig.isFlying || this.gatheringTimer !== undefined;
    this.focus.want(wishes.wishFor(lens, rig.shown, budget.mostAnimals, everywhere));
    if (!motion.pacer.isAtRest) this.redraw();
    this.rollingSinceMs = this.isDue ? nowMs : undefined;
  }

  /** The haze begins at the target, and nothing is drawn beyond where it is complete. */
  private focusCamera(reach: number): Lens {
    const { fog, canvas } = this;
    const { rig } = this.director;
    const { camera, shown, setback } = rig;
    this.fitCanvas();
    fog.near = setback + shown.distance;
    fog.far = setback + Math.min(shown.distance * 3 + reach / 14, reach / 2);
    camera.near = setback * 0.8 + shown.distance / 60;
    camera.far = fog.far;
    camera.updateProjectionMatrix();
    const height = canvas.clientHeight || 1;
    return new Lens(rig, canvas.clientWidth || 1, height, canvas.height / height);
  }

  private fitCanvas(): void {
    const { clientWidth, clientHeight } = this.canvas;
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const [width, height] = [clientWidth, clientHeight].map((length) =>
      Math.max(Math.round(length * ratio), 1),
    );
    if (width !== this.canvas.width || height !== this.canvas.height)
      this.renderer.setSize(width, height, false);
    this.director.rig.camera.aspect = width / height;
  }

  private report<Key extends "legend" | "overlayLegends">(key: Key, value: State[Key]): void {
    if (JSON.stringify(value) !== JSON.stringify(this.store.get(key))) this.store.set(key, value);
  }
}
