// The camera, which catches up smoothly with the pose that it is sent to.

import { MathUtils, Matrix4, PerspectiveCamera, Vector3, type Vector3Like } from "three";

import type { Terrain } from "../../model/terrain";
import type { Pose } from "../../state";
import { aimedAt, blend, eyeOf, MAX_PITCH, poseDifference, targetOf } from "./pose";
import { CLEARANCE } from "./steering";

/** The map has z north and is left-handed, and three.js is right-handed. This mirror is its own inverse. */
export const MAP_TO_SCENE = new Matrix4().makeScale(1, 1, -1);

/** The tangent of half the vertical angle of view. */
export const TAN_HALF_FOV = Math.tan(MathUtils.degToRad(22.5));
/** Looking straight down, the camera is this many times further away and zoomed in, so that the map looks flat. */
const MAP_MAGNIFICATION = 6;
const LAG_MS = 60;
/** A smaller `poseDifference` is less than a pixel. */
const ARRIVED = 4e-4;

export class SmoothCamera {
  readonly camera = new PerspectiveCamera();
  /** `shown` and `goal` are in the map's frame. */
  shown: Pose = { x: 0, y: 0, z: 0, yaw: 0, pitch: 45, distance: 100 };
  goal = this.shown;
  /** Where the eye would be without the map's magnification. */
  eye = new Vector3();
  /** How much further away the map's magnification has put the camera. */
  setback = 0;
  private flight: { from: Pose; startMs: number; endMs: number } | undefined;
  private updatedAtMs = 0;

  get isMoving(): boolean {
    return this.shown !== this.goal;
  }

  get isFlying(): boolean {
    return this.flight !== undefined;
  }

  /** The tangent of half the narrower angle of view. */
  get tanHalfFov(): number {
    return TAN_HALF_FOV * Math.min(this.camera.aspect, 1);
  }

  jumpTo(pose: Pose): void {
    this.flight = undefined;
    this.shown = pose;
    this.goal = pose;
  }

  easeTo(pose: Pose): void {
    if (!this.isMoving) this.updatedAtMs = Math.max(this.updatedAtMs, performance.now() - 16);
    this.flight = undefined;
    this.goal = pose;
  }

  flyTo(pose: Pose, durationMs: number): void {
    const startMs = performance.now();
    this.flight = { from: this.shown, startMs, endMs: startMs + durationMs };
    this.goal = pose;
  }

  /** Moves the target with no lag, whatever else the camera is doing. */
  carryTo(target: Vector3Like): void {
    const goal = aimedAt(this.goal, target);
    this.shown = this.isMoving ? aimedAt(this.shown, targetOf(this.shown).add(target).sub(this.goal)) : goal;
    this.goal = goal;
  }

  update(nowMs: number, terrain: Terrain): void {
    const { flight, goal } = this;
    if (flight) {
      this.shown = blend(flight.from, goal, MathUtils.smootherstep(nowMs, flight.startMs, flight.endMs));
      if (!this.isMoving) this.flight = undefined;
    } else {
      const share = 1 - Math.exp((this.updatedAtMs - nowMs) / LAG_MS);
      this.shown = poseDifference(this.shown, goal) < ARRIVED ? goal : blend(this.shown, goal, share);
    }
    this.updatedAtMs = nowMs;
    this.place(terrain);
  }

  private place(terrain: Terrain): void {
    const { camera, shown } = this;
    const eye = eyeOf(shown);
    this.eye = eye;
    eye.y = Math.max(eye.y, terrain.surfaceAt(eye.x, eye.z) + CLEARANCE);
    const pitch = Math.atan2(eye.y - shown.y, Math.hypot(eye.x - shown.x, eye.z - shown.z));
    const magnification = 1 + (MAP_MAGNIFICATION - 1) * MathUtils.smoothstep(shown.pitch, MAX_PITCH, 90) ** 2;
    this.setback = shown.distance * (magnification - 1);
    camera.position.copy(shown).lerp(eye, magnification).applyMatrix4(MAP_TO_SCENE);
    camera.rotation.set(-pitch, -MathUtils.degToRad(shown.yaw), 0, "YXZ");
    camera.fov = MathUtils.radToDeg(Math.atan(TAN_HALF_FOV / magnification)) * 2;
    camera.updateMatrixWorld();
  }
}
