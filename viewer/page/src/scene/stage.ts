// Owns the canvas, and draws the present run on it for as long as the page is open.

import { Fog, Scene, WebGLRenderer } from "three";

import type { Motion } from "../model/motion";
import type { World } from "../model/world";
import type { Store } from "../state";
import type { FocusSender } from "../stream/focus";
import { Landscape } from "./landscape";
import { Lens } from "./lens";
import { noiseTexture } from "./noise";
import { MAP_TO_SCENE, Rig } from "./rig";
import { createSky, HAZE } from "./sky";
import { type ViewName, viewpoint } from "./viewpoints";

const MOST_PIXEL_RATIO = 2;
const FLIGHT_MS = 900;
/** The page opens on the whole map, and comes down to the animals in this time. */
const DESCENT_MS = 4000;

export class Stage {
  private readonly scene = new Scene();
  private readonly fog = new Fog(HAZE);
  private readonly noise = noiseTexture();
  private readonly reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  private readonly renderer: WebGLRenderer;
  private readonly rig: Rig;
  private landscape: Landscape | undefined;

  /** Undefined if the browser has no WebGL 2. */
  static create(canvas: HTMLCanvasElement, store: Store, focus: FocusSender): Stage | undefined {
    const context = canvas.getContext("webgl2", { antialias: true, alpha: false });
    return context ? new Stage(canvas, context) : undefined;
  }

  private constructor(
    private readonly canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
  ) {
    this.renderer = new WebGLRenderer({ canvas, context });
    this.renderer.shadowMap.enabled = true;
    this.renderer.setClearColor(HAZE);
    this.renderer.clear();
    this.rig = new Rig(canvas);
    this.scene.fog = this.fog;
    this.scene.add(createSky(this.noise));
    // The shadows, which are drawn only once, go with the context.
    canvas.addEventListener("webglcontextrestored", () => {
      if (this.landscape) this.show(this.landscape.world, this.landscape.motion);
    });
    this.renderer.setAnimationLoop(() => {
      if (this.landscape) this.draw(this.landscape, performance.now());
    });
  }

  /** The camera stays where it is if the map is the same, as after a reconnection. */
  show(world: World, motion: Motion): void {
    if (this.landscape?.world === world) return;
    const before = this.landscape?.world.terrain;
    this.landscape?.dispose();
    this.landscape = new Landscape(world, motion, this.noise);
    this.landscape.group.applyMatrix4(MAP_TO_SCENE);
    this.scene.add(this.landscape.group);
    this.fitCanvas();
    if (before?.hasShapeOf(world.terrain)) return;
    this.look("whole", 0);
    this.look("animals", DESCENT_MS);
  }

  look(view: ViewName, flightMs = FLIGHT_MS): void {
    if (!this.landscape) return;
    const goal = viewpoint(view, this.landscape.world, this.landscape.motion, this.rig.spread);
    if (flightMs === 0 || this.reducedMotion.matches) this.rig.jumpTo(goal);
    else this.rig.flyTo(goal, flightMs);
  }

  private draw(landscape: Landscape, nowMs: number): void {
    const { rig, fog } = this;
    const { world, motion, relief, reach } = landscape;
    this.fitCanvas();
    rig.update(nowMs, world.terrain, relief.seaLevel);
    fog.near = rig.distance;
    fog.far = Math.min(rig.distance * 3 + reach / 14, reach / 2);
    rig.camera.near = rig.distance / 40;
    rig.camera.far = fog.far;
    rig.camera.updateProjectionMatrix();

    motion.advance(nowMs);
    const lens = new Lens(rig.camera, MAP_TO_SCENE, this.canvas.clientHeight);
    landscape.update(rig.eye, lens, this.reducedMotion.matches ? 0 : nowMs / 1000);
    this.renderer.render(this.scene, rig.camera);
  }

  private fitCanvas(): void {
    const { clientWidth, clientHeight } = this.canvas;
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const [width, height] = [clientWidth, clientHeight].map((length) =>
      Math.max(Math.round(length * ratio), 1),
    );
    if (width !== this.canvas.width || height !== this.canvas.height)
      this.renderer.setSize(width, height, false);
    this.rig.camera.aspect = width / height;
  }
}
