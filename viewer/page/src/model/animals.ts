// The animals as the server last described them.

import type { FramePart } from "../stream/decode";
import { forEachInGaps, withRoom } from "./columns";

/** The id of a slot that holds no animal. */
export const VACANT = -1;

/** Columns indexed by slot. An animal keeps its slot for life, even through keyframes. */
export class Animals {
  /** Slots from this one on have never been used. */
  slotCount = 0;
  ids = new Float64Array();
  species = new Uint32Array();
  flags = new Uint32Array();
  /** x, y and z for each slot, in the scene's position unit, so that deltas add up exactly. */
  positions = new Int32Array();

  private slots = new Map<number, number>();
  /** While a keyframe arrives: the animals from before it that it has not named yet. */
  private unconfirmed = new Map<number, number>();
  private readonly vacancies: number[] = [];

  apply(part: FramePart): void {
    if (part.keyframe) {
      this.dropUnconfirmed();
      this.unconfirmed = this.slots;
      this.slots = new Map();
    }
    forEachInGaps(part.removedGaps, (id) => {
      this.vacate(this.slotOf(id));
      this.slots.delete(id);
    });
    const { arrivals, moves, flagChanges } = part;
    if (arrivals) {
      forEachInGaps(arrivals.idGaps, (id, row) => {
        const slot = this.admit(id);
        this.species[slot] = arrivals.species[row];
        this.flags[slot] = arrivals.flags[row];
        this.positions.set([arrivals.x[row], arrivals.y[row], arrivals.z[row]], slot * 3);
      });
    }
    const { positions } = this;
    forEachInGaps(moves.idGaps, (id, row) => {
      const at = this.slotOf(id) * 3;
      positions[at] += moves.dx[row];
      positions[at + 1] += moves.dy[row];
      positions[at + 2] += moves.dz[row];
    });
    if (flagChanges) {
      forEachInGaps(flagChanges.idGaps, (id, row) => {
        this.flags[this.slotOf(id)] = flagChanges.flags[row];
      });
    }
    if (!part.more) this.dropUnconfirmed();
  }

  private slotOf(id: number): number {
    const slot = this.slots.get(id);
    if (slot === undefined) throw new Error(`animal ${id} never arrived`);
    return slot;
  }

  private admit(id: number): number {
    const slot = this.unconfirmed.get(id) ?? this.vacancies.pop() ?? this.addSlot();
    this.unconfirmed.delete(id);
    this.slots.set(id, slot);
    this.ids[slot] = id;
    return slot;
  }

  private addSlot(): number {
    const count = ++this.slotCount;
    this.ids = withRoom(this.ids, count);
    this.species = withRoom(this.species, count);
    this.flags = withRoom(this.flags, count);
    this.positions = withRoom(this.positions, count * 3);
    return count - 1;
  }

  private vacate(slot: number): void {
    this.ids[slot] = VACANT;
    this.vacancies.push(slot);
  }

  private dropUnconfirmed(): void {
    for (const slot of this.unconfirmed.values()) this.vacate(slot);
    this.unconfirmed.clear();
  }
}
