// The camera and how people move it.

import { MathUtils, Matrix4, PerspectiveCamera, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import type { Terrain } from "../model/terrain";
import type { Viewpoint } from "./appeal";

/** The map has z north and is left-handed, and three.js is right-handed. This mirror is its own inverse. */
export const MAP_TO_SCENE = new Matrix4().makeScale(1, 1, -1);

const CLEARANCE = 0.8;
const ZOOM_KEYS = new Map([
  ["+", 0.85],
  ["=", 0.85],
  ["-", 1 / 0.85],
]);

export class Rig {
  readonly camera = new PerspectiveCamera(45);
  private readonly controls: OrbitControls;
  /** In the scene's frame. */
  private flight: { from: Viewpoint; to: Viewpoint; startMs: number; endMs: number } | undefined;

  constructor(canvas: HTMLCanvasElement) {
    this.controls = new OrbitControls(this.camera, canvas);
    Object.assign(this.controls, {
      screenSpacePanning: false,
      zoomToCursor: true,
      minDistance: 2,
      maxPolarAngle: MathUtils.degToRad(88),
      keyPanSpeed: 24,
      keyRotateSpeed: 8,
    });
    this.controls.listenToKeyEvents(document.body);
    this.controls.addEventListener("start", () => (this.flight = undefined));
    document.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
      const factor = ZOOM_KEYS.get(key);
      if (factor && !ctrlKey && !metaKey) this.camera.position.lerp(this.controls.target, 1 - factor);
    });
  }

  /** In the map's frame. */
  get eye(): Vector3 {
    return mirrored(this.camera.position);
  }

  get distance(): number {
    return this.controls.getDistance();
  }

  /** The tangent of half the narrower angle of view. */
  get spread(): number {
    return Math.tan(MathUtils.degToRad(this.camera.fov / 2)) * Math.min(this.camera.aspect, 1);
  }

  jumpTo({ eye, target }: Viewpoint): void {
    this.flight = undefined;
    this.camera.position.copy(mirrored(eye));
    this.controls.target.copy(mirrored(target));
  }

  /** The flight ends early if the user takes hold of the camera. */
  flyTo({ eye, target }: Viewpoint, durationMs: number): void {
    const startMs = performance.now();
    this.flight = {
      from: { eye: this.camera.position.clone(), target: this.controls.target.clone() },
      to: { eye: mirrored(eye), target: mirrored(target) },
      startMs,
      endMs: startMs + durationMs,
    };
  }

  update(nowMs: number, terrain: Terrain, seaLevel: number): void {
    const { camera, controls, flight } = this;
    if (flight) {
      const progress = MathUtils.smootherstep(nowMs, flight.startMs, flight.endMs);
      camera.position.lerpVectors(flight.from.eye, flight.to.eye, progress);
      controls.target.lerpVectors(flight.from.target, flight.to.target, progress);
      if (progress === 1) this.flight = undefined;
    }
    controls.cursor.copy(mirrored(new Vector3(terrain.width / 2, seaLevel, terrain.depth / 2)));
    controls.maxTargetRadius = terrain.span;
    controls.maxDistance = terrain.span / this.spread;
    const { x, y, z } = this.eye;
    camera.position.y = Math.max(y, terrain.heightAt(x, z) + CLEARANCE, seaLevel + CLEARANCE);
    controls.update();
    camera.updateMatrixWorld();
  }
}

function mirrored(point: Vector3): Vector3 {
  return point.clone().applyMatrix4(MAP_TO_SCENE);
}
