// Times the interpolation from each frame to the next, and detects seeks in a recording.

import { clamp } from "../clamp";
import type { World } from "./world";

/** An interpolation lasts this many times the usual gap between frames, so that jitter does not stop the animals. */
const SLACK = 1.3;
const SHORTEST_INTERVAL_MS = 30;
const LONGEST_INTERVAL_MS = 1000;
const EASINGS_PER_SECOND = 10;
/** After an interpolation, turns and strides fade out in this time. */
const SETTLING_MS = 500;

export class Pacer {
  /** The milliseconds for which the world has been seen to run. This is the clock of legs, wings and waves. */
  runningMs = 0;
  /** How many seeks there have been. */
  leaps = 0;

  private before: { tick: number; keyframes: number; paused: boolean; atMs: number } | undefined;
  private intervalMs = 100;
  private posedAtMs = 0;
  private arrivalMs = -Infinity;

  /** Whether nothing moves any more, so that there is no need to render again. */
  get isAtRest(): boolean {
    return this.posedAtMs >= this.arrivalMs + SETTLING_MS;
  }

  /** Records a frame's arrival. Returns the simulated time since the previous frame, and whether this is a seek. */
  plan(world: World, nowMs: number): { seconds: number; leaps: boolean } {
    const { before } = this;
    const { tick, keyframes, transport, info, scene } = world;
    // A change of focus brings a frame of the same tick.
    const atMs = tick === before?.tick ? before.atMs : nowMs;
    this.before = { tick, keyframes, paused: transport.paused, atMs };
    if (!before || tick === before.tick) return { seconds: 0, leaps: false };

    const ticks = tick - before.tick;
    const waitedMs = clamp(nowMs - before.atMs, SHORTEST_INTERVAL_MS, LONGEST_INTERVAL_MS);
    // A seek is followed by a keyframe.
    const leaps = ticks < 0 || (scene.timeline !== undefined && keyframes !== before.keyframes);
    if (leaps) this.leaps++;
    else if (!before.paused) this.intervalMs += (waitedMs - this.intervalMs) * 0.25;
    // Nothing is rendered at rest, so the time of the last pose may be old.
    if (this.posedAtMs >= this.arrivalMs) this.posedAtMs = nowMs;
    this.arrivalMs = nowMs + (leaps ? 0 : this.intervalMs * SLACK);
    return { seconds: ticks * info.tickSeconds, leaps };
  }

  /**
   * Returns the fractions of the remaining move (`progress`) and turn (`ease`) that have passed since the last call.
   */
  advance(nowMs: number): { progress: number; ease: number; gliding: boolean } {
    const elapsedMs = Math.max(nowMs - this.posedAtMs, 0);
    const remainingMs = Math.max(this.arrivalMs - this.posedAtMs, 0);
    this.runningMs += Math.min(elapsedMs, remainingMs);
    this.posedAtMs += elapsedMs;
    return {
      progress: elapsedMs < remainingMs ? elapsedMs / remainingMs : 1,
      ease: this.isAtRest ? 1 : 1 - Math.exp((-elapsedMs / 1000) * EASINGS_PER_SECOND),
      gliding: remainingMs > 0 && !this.isAtRest,
    };
  }
}
