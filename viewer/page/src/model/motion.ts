// Turns the server's frames, a few a second, into a pose for every animal at any instant.

import { Flag } from "../../generated/ecotone/v1/world_pb";
import { VACANT } from "./animals";
import { withRoom } from "./columns";
import type { World } from "./world";

/** Each glide is planned to outlast the wait for the next frame, so that jitter does not cause stops. */
const SLACK = 1.3;
const SHORTEST_INTERVAL_MS = 30;
const LONGEST_INTERVAL_MS = 1000;
const TURNS_PER_SECOND = 10;
/** A shorter move, in tiles, is rounding and says nothing about the direction. */
const LEAST_MOVE = 0.02;
/** Spreads the headings of animals that have not moved yet. */
const GOLDEN_ANGLE = 2.399963;

/** Columns indexed by the slots of `Animals`. They change only when a frame is complete. */
export class Motion {
  slotCount = 0;
  ids = new Float64Array();
  species = new Uint32Array();
  flags = new Uint32Array();
  /** x, y and z from the map's corner, in tiles. */
  positions = new Float32Array();
  /** x, y and z of a direction. Its level part has length 1. */
  headings = new Float32Array();
  /** From 0 to 1: eases up while the animal moves, and down while it stands. */
  efforts = new Float32Array();
  /** As `efforts`, for being airborne. */
  flights = new Float32Array();
  /** The milliseconds for which the world has been seen to run. Legs and wings keep this time. */
  runningMs = 0;

  private targets = new Float32Array();
  /** The latest move that the server reported. */
  private moves = new Float32Array();
  private intervalMs = 100;
  private frameAtMs: number | undefined;
  private posedAtMs = 0;
  private arrivalMs = 0;

  constructor(private readonly world: World) {}

  /** Heads for the world's present state from wherever each animal is drawn. */
  retarget(nowMs: number): void {
    this.planGlide(nowMs);
    const { animals, info, positionUnit, terrain } = this.world;
    const count = animals.slotCount;
    this.makeRoom(count);
    this.species.set(animals.species.subarray(0, count));
    this.flags.set(animals.flags.subarray(0, count));
    const { ids, positions, targets, moves } = this;
    for (let slot = 0; slot < count; slot++) {
      const at = slot * 3;
      const x = animals.positions[at] * positionUnit - info.originX;
      const y = animals.positions[at + 1] * positionUnit;
      const z = animals.positions[at + 2] * positionUnit - info.originZ;
      const isNew = slot >= this.slotCount || ids[slot] !== animals.ids[slot];
      const dx = x - targets[at];
      const dz = z - targets[at + 2];
      // A flock on a torus leaves by one edge and enters by the other.
      const jumps = isNew || Math.abs(dx) > terrain.width / 2 || Math.abs(dz) > terrain.depth / 2;
      moves[at] = jumps ? 0 : dx;
      moves[at + 1] = jumps ? 0 : y - targets[at + 1];
      moves[at + 2] = jumps ? 0 : dz;
      targets[at] = x;
      targets[at + 1] = y;
      targets[at + 2] = z;
      if (jumps) positions.set([x, y, z], at);
      if (isNew) this.introduce(slot, animals.ids[slot]);
    }
    this.slotCount = count;
  }

  /** Brings the poses up to `nowMs`. */
  advance(nowMs: number): void {
    const elapsedMs = Math.max(nowMs - this.posedAtMs, 0);
    const remainingMs = Math.max(this.arrivalMs - this.posedAtMs, 0);
    const progress = elapsedMs < remainingMs ? elapsedMs / remainingMs : 1;
    const ease = 1 - Math.exp((-elapsedMs / 1000) * TURNS_PER_SECOND);
    this.runningMs += Math.min(elapsedMs, remainingMs);
    this.posedAtMs = nowMs;

    const { ids, flags, positions, targets, moves, efforts, flights } = this;
    for (let slot = 0; slot < this.slotCount; slot++) {
      if (ids[slot] === VACANT) continue;
      const at = slot * 3;
      for (let axis = at; axis < at + 3; axis++)
        positions[axis] += (targets[axis] - positions[axis]) * progress;
      const distance = Math.sqrt(moves[at] * moves[at] + moves[at + 2] * moves[at + 2]);
      const moving = distance > LEAST_MOVE;
      if (moving) this.turn(at, distance, ease);
      else this.headings[at + 1] *= 1 - ease;
      efforts[slot] += (Number(moving && remainingMs > 0) - efforts[slot]) * ease;
      flights[slot] += (Number((flags[slot] & Flag.AIRBORNE) !== 0) - flights[slot]) * ease;
    }
  }

  isVisible(slot: number): boolean {
    return this.ids[slot] !== VACANT && (this.flags[slot] & Flag.HIDDEN) === 0;
  }

  private planGlide(nowMs: number): void {
    if (this.frameAtMs === undefined) {
      this.posedAtMs = nowMs;
    } else {
      const waitedMs = Math.min(Math.max(nowMs - this.frameAtMs, SHORTEST_INTERVAL_MS), LONGEST_INTERVAL_MS);
      this.intervalMs += (waitedMs - this.intervalMs) * 0.25;
    }
    this.frameAtMs = nowMs;
    this.arrivalMs = nowMs + this.intervalMs * SLACK;
  }

  private introduce(slot: number, id: number): void {
    this.ids[slot] = id;
    this.headings.set([Math.sin(id * GOLDEN_ANGLE), 0, Math.cos(id * GOLDEN_ANGLE)], slot * 3);
    this.efforts[slot] = 0;
    this.flights[slot] = Number((this.flags[slot] & Flag.AIRBORNE) !== 0);
  }

  private turn(at: number, distance: number, ease: number): void {
    const { headings, moves } = this;
    const wasX = headings[at];
    const wasZ = headings[at + 2];
    // Blending towards the opposite direction would never turn, so an about-turn starts sideways.
    const reverses = (wasX * moves[at] + wasZ * moves[at + 2]) / distance < -0.9 && ease < 0.6;
    const x = wasX + ((reverses ? wasZ : moves[at] / distance) - wasX) * ease;
    const z = wasZ + ((reverses ? -wasX : moves[at + 2] / distance) - wasZ) * ease;
    const length = Math.sqrt(x * x + z * z);
    headings[at] = x / length;
    headings[at + 1] += (Math.min(Math.max(moves[at + 1] / distance, -1), 1) - headings[at + 1]) * ease;
    headings[at + 2] = z / length;
  }

  private makeRoom(count: number): void {
    this.ids = withRoom(this.ids, count);
    this.species = withRoom(this.species, count);
    this.flags = withRoom(this.flags, count);
    this.efforts = withRoom(this.efforts, count);
    this.flights = withRoom(this.flights, count);
    this.positions = withRoom(this.positions, count * 3);
    this.headings = withRoom(this.headings, count * 3);
    this.targets = withRoom(this.targets, count * 3);
    this.moves = withRoom(this.moves, count * 3);
  }
}
