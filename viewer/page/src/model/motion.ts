// Interpolates between the server's frames, to give every animal and avatar a pose at any instant.

import { Flag } from "../../generated/ecotone/v1/world_pb";
import { clamp } from "../clamp";
import { VACANT } from "./animals";
import { AvatarMotion } from "./avatar-motion";
import { withCapacity } from "./columns";
import { FrameTimer } from "./frame-timer";
import type { World } from "./world";

/** A shorter move, in tiles, is rounding and says nothing about the direction. */
const MIN_MOVE_TILES = 0.02;

/** Columns indexed by the slots of `Animals`. They change only when a frame is complete. */
export class Motion {
  slotCount = 0;
  ids = new Float64Array();
  species = new Uint32Array();
  flags = new Uint32Array();
  /** x, y and z from the map's corner, in tiles. */
  positions = new Float32Array();
  /** x, y and z of the direction that each animal faces. Its horizontal part has length 1. */
  headings = new Float32Array();
  /** From 0 to 1: eases up while the animal moves, and down while it stands. */
  walkWeights = new Float32Array();
  /** From 0 to 1: eases up while the animal is airborne, and down once it has landed. */
  flightWeights = new Float32Array();
  /** From -1 to 1: how hard the animal is turning to its right. */
  banks = new Float32Array();
  /** In tiles a simulated second. NaN until the animal has been seen at two ticks. */
  speeds = new Float32Array();
  readonly avatars = new AvatarMotion();
  readonly timer = new FrameTimer();

  private targets = new Float32Array();
  /** The direction of the latest move that the server reported, laid out as `headings`. All 0 if there was none. */
  private courses = new Float32Array();

  constructor(private readonly world: World) {}

  /** Starts moving each animal from where it is drawn to where the latest frame puts it. */
  retarget(nowMs: number): void {
    const { animals, info, positionUnit, terrain } = this.world;
    const { seconds, isSeek } = this.timer.onFrame(this.world, nowMs);
    const count = animals.slotCount;
    this.reserve(count);
    this.species.set(animals.species.subarray(0, count));
    this.flags.set(animals.flags.subarray(0, count));
    const { ids, positions, targets } = this;
    for (let slot = 0; slot < count; slot++) {
      const at = slot * 3;
      const x = animals.positions[at] * positionUnit - info.originX;
      const y = animals.positions[at + 1] * positionUnit;
      const z = animals.positions[at + 2] * positionUnit - info.originZ;
      const dx = x - targets[at];
      const dy = y - targets[at + 1];
      const dz = z - targets[at + 2];
      targets[at] = x;
      targets[at + 1] = y;
      targets[at + 2] = z;
      const appears = isSeek || slot >= this.slotCount || ids[slot] !== animals.ids[slot];
      if (appears) this.initSlot(slot);
      // A flock on a torus leaves by one edge and enters by the other.
      if (appears || Math.abs(dx) > terrain.width / 2 || Math.abs(dz) > terrain.depth / 2) {
        for (let axis = at; axis < at + 3; axis++) positions[axis] = targets[axis];
      } else if (seconds > 0) {
        this.setCourse(slot, dx, dy, dz, seconds);
      }
    }
    this.slotCount = count;
    this.avatars.retarget(this.world, isSeek);
  }

  /** Brings the poses up to `nowMs`. */
  advance(nowMs: number): void {
    const { progress, ease, isInterpolating } = this.timer.advance(nowMs);
    const { ids, flags, positions, targets, courses, walkWeights, flightWeights } = this;
    for (let slot = 0; slot < this.slotCount; slot++) {
      if (ids[slot] === VACANT) continue;
      const at = slot * 3;
      positions[at] += (targets[at] - positions[at]) * progress;
      positions[at + 1] += (targets[at + 1] - positions[at + 1]) * progress;
      positions[at + 2] += (targets[at + 2] - positions[at + 2]) * progress;
      const moving = courses[at] !== 0 || courses[at + 2] !== 0;
      if (moving) this.turn(slot, ease);
      else this.headings[at + 1] *= 1 - ease;
      walkWeights[slot] += ((moving && isInterpolating ? 1 : 0) - walkWeights[slot]) * ease;
      flightWeights[slot] += ((flags[slot] & Flag.AIRBORNE ? 1 : 0) - flightWeights[slot]) * ease;
    }
    this.avatars.advance(progress);
  }

  isVisible(slot: number): boolean {
    return this.ids[slot] !== VACANT && (this.flags[slot] & Flag.HIDDEN) === 0;
  }

  slotOf(id: number): number | undefined {
    const slot = this.world.animals.findSlot(id);
    return slot !== undefined && this.ids[slot] === id ? slot : undefined;
  }

  private initSlot(slot: number): void {
    const { ids, firstHeadings } = this.world.animals;
    this.ids[slot] = ids[slot];
    this.headings[slot * 3] = Math.sin(firstHeadings[slot]);
    this.headings[slot * 3 + 1] = 0;
    this.headings[slot * 3 + 2] = Math.cos(firstHeadings[slot]);
    this.courses.fill(0, slot * 3, slot * 3 + 3);
    this.speeds[slot] = NaN;
    this.walkWeights[slot] = 0;
    this.banks[slot] = 0;
    this.flightWeights[slot] = this.flags[slot] & Flag.AIRBORNE ? 1 : 0;
  }

  private setCourse(slot: number, dx: number, dy: number, dz: number, seconds: number): void {
    const { courses, speeds } = this;
    const at = slot * 3;
    const horizontal = Math.sqrt(dx * dx + dz * dz);
    const perTile = horizontal > MIN_MOVE_TILES ? 1 / horizontal : 0;
    courses[at] = dx * perTile;
    courses[at + 1] = clamp(dy * perTile, -1, 1);
    courses[at + 2] = dz * perTile;
    speeds[slot] = Math.sqrt(horizontal * horizontal + dy * dy) / seconds;
  }

  private turn(slot: number, ease: number): void {
    const { headings, courses, banks } = this;
    const at = slot * 3;
    const wasX = headings[at];
    const wasZ = headings[at + 2];
    // Blending towards the opposite direction would never turn, so an about-turn starts sideways.
    const reverses = wasX * courses[at] + wasZ * courses[at + 2] < -0.9 && ease < 0.6;
    const x = wasX + ((reverses ? wasZ : courses[at]) - wasX) * ease;
    const z = wasZ + ((reverses ? -wasX : courses[at + 2]) - wasZ) * ease;
    const perLength = 1 / Math.sqrt(x * x + z * z);
    headings[at] = x * perLength;
    headings[at + 1] += (courses[at + 1] - headings[at + 1]) * ease;
    headings[at + 2] = z * perLength;
    banks[slot] += (wasZ * courses[at] - wasX * courses[at + 2] - banks[slot]) * ease * 0.4;
  }

  private reserve(count: number): void {
    this.ids = withCapacity(this.ids, count);
    this.species = withCapacity(this.species, count);
    this.flags = withCapacity(this.flags, count);
    this.walkWeights = withCapacity(this.walkWeights, count);
    this.flightWeights = withCapacity(this.flightWeights, count);
    this.banks = withCapacity(this.banks, count);
    this.speeds = withCapacity(this.speeds, count);
    this.positions = withCapacity(this.positions, count * 3);
    this.headings = withCapacity(this.headings, count * 3);
    this.targets = withCapacity(this.targets, count * 3);
    this.courses = withCapacity(this.courses, count * 3);
  }
}
