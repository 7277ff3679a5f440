// Times the interpolation from each frame to the next, and detects seeks in a recording.

import { clamp } from "../clamp";
import type { World } from "./world";

/** An interpolation lasts this many times the usual gap between frames, so that jitter does not stop the animals. */
const INTERVAL_FACTOR = 1.3;
const MIN_INTERVAL_MS = 30;
const MAX_INTERVAL_MS = 1000;
const EASINGS_PER_SECOND = 10;
/** After an interpolation, turns and strides fade out in this time. */
const SETTLING_MS = 500;

export class FrameTimer {
  /** The milliseconds for which the world has been seen to run. This is the clock of legs, wings and waves. */
  runningMs = 0;
  /** How many seeks there have been. */
  seekCount = 0;

  private before: { tick: number; keyframes: number; paused: boolean; atMs: number } | undefined;
  private intervalMs = 100;
  private posedAtMs = 0;
  private arrivalMs = -Infinity;

  /** Whether nothing moves any more, so that there is no need to render again. */
  get isAtRest(): boolean {
    return this.posedAtMs >= this.arrivalMs + SETTLING_MS;
  }

  /** Records a frame's arrival. Returns the simulated time since the previous frame, and whether this is a seek. */
  onFrame(world: World, nowMs: number): { seconds: number; isSeek: boolean } {
    const { before } = this;
    const { tick, keyframes, transport, info, scene } = world;
    // A change of focus brings a frame of the same tick.
    const atMs = tick === before?.tick ? before.atMs : nowMs;
    this.before = { tick, keyframes, paused: transport.paused, atMs };
    if (!before || tick === before.tick) return { seconds: 0, isSeek: false };

    const ticks = tick - before.tick;
    const waitedMs = clamp(nowMs - before.atMs, MIN_INTERVAL_MS, MAX_INTERVAL_MS);
    // A seek is followed by a keyframe.
    const isSeek = ticks < 0 || (scene.timeline !== undefined && keyframes !== before.keyframes);
    if (isSeek) this.seekCount++;
    else if (!before.paused) this.intervalMs += (waitedMs - this.intervalMs) * 0.25;
    // Nothing is rendered at rest, so the time of the last pose may be old.
    if (this.posedAtMs >= this.arrivalMs) this.posedAtMs = nowMs;
    this.arrivalMs = nowMs + (isSeek ? 0 : this.intervalMs * INTERVAL_FACTOR);
    return { seconds: ticks * info.tickSeconds, isSeek };
  }

  /** Returns how much of the remaining move (`progress`) and turn (`ease`) has passed since the last call. */
  advance(nowMs: number): { progress: number; ease: number; isInterpolating: boolean } {
    const elapsedMs = Math.max(nowMs - this.posedAtMs, 0);
    const remainingMs = Math.max(this.arrivalMs - this.posedAtMs, 0);
    this.runningMs += Math.min(elapsedMs, remainingMs);
    this.posedAtMs += elapsedMs;
    return {
      progress: elapsedMs < remainingMs ? elapsedMs / remainingMs : 1,
      ease: this.isAtRest ? 1 : 1 - Math.exp((-elapsedMs / 1000) * EASINGS_PER_SECOND),
      isInterpolating: remainingMs > 0 && !this.isAtRest,
    };
  }
}
