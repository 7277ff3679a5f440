// The animals as the server last described them.

import { Attribute } from "../../generated/ecotone/v1/viewer_pb";
import type { FramePart } from "../stream/decode";
import { forEachInGaps, withCapacity } from "./columns";

/** The id of a slot that holds no animal. */
export const VACANT = -1;

export interface Animal {
  id: number;
  species: number;
  /** Bits of `Flag`. */
  flags: number;
}

const HEADING_UNIT = (2 * Math.PI) / 128;
const ATTRIBUTES = Math.max(...Object.values(Attribute).filter((value) => typeof value === "number")) + 1;

/** Columns indexed by slot. An animal keeps its slot for life, even through keyframes. */
export class Animals {
  /** Slots from this one on have never been used. */
  slotCount = 0;
  ids = new Float64Array();
  species = new Uint32Array();
  flags = new Uint32Array();
  /** x, y and z for each slot, in the scene's position unit, so that deltas add up exactly. */
  positions = new Int32Array();
  /** The heading of each animal when it arrived, in radians from north towards east. */
  firstHeadings = new Float32Array();
  /** A column for each `Attribute`. Its values are 0 until the page asks the server for that attribute. */
  attributes = Array.from({ length: ATTRIBUTES }, () => new Uint32Array());

  private slots = new Map<number, number>();
  /** While a keyframe arrives in parts: the known animals that it has not listed yet. */
  private unconfirmed = new Map<number, number>();
  private readonly vacancies: number[] = [];

  /** The animals that the page holds, in no particular order. */
  *[Symbol.iterator](): Iterator<Animal> {
    for (const slot of this.slots.values()) yield this.at(slot);
  }

  get count(): number {
    return this.slots.size;
  }

  find(id: number): Animal | undefined {
    const slot = this.findSlot(id);
    return slot === undefined ? undefined : this.at(slot);
  }

  findSlot(id: number): number | undefined {
    return this.slots.get(id) ?? this.unconfirmed.get(id);
  }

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
    forEachInGaps(arrivals.idGaps, (id, row) => {
      const slot = this.assignSlot(id);
      this.species[slot] = arrivals.species[row];
      this.flags[slot] = arrivals.flags[row];
      this.positions[slot * 3] = arrivals.x[row];
      this.positions[slot * 3 + 1] = arrivals.y[row];
      this.positions[slot * 3 + 2] = arrivals.z[row];
      this.firstHeadings[slot] = (arrivals.headings[row] || 0) * HEADING_UNIT;
      for (const column of this.attributes) column[slot] = 0;
    });
    const { positions } = this;
    forEachInGaps(moves.idGaps, (id, row) => {
      const at = this.slotOf(id) * 3;
      positions[at] += moves.dx[row];
      positions[at + 1] += moves.dy[row];
      positions[at + 2] += moves.dz[row];
    });
    forEachInGaps(flagChanges.idGaps, (id, row) => {
      this.flags[this.slotOf(id)] = flagChanges.flags[row];
    });
    for (const { attribute, idGaps, values } of part.attributeChanges) {
      const column = this.attributes.at(attribute);
      if (!column) continue;
      forEachInGaps(idGaps, (id, row) => {
        column[this.slotOf(id)] = values[row];
      });
    }
    if (!part.more) this.dropUnconfirmed();
  }

  private at(slot: number): Animal {
    return { id: this.ids[slot], species: this.species[slot], flags: this.flags[slot] };
  }

  private slotOf(id: number): number {
    const slot = this.slots.get(id);
    if (slot === undefined) throw new Error(`animal ${id} never arrived`);
    return slot;
  }

  private assignSlot(id: number): number {
    const slot = this.unconfirmed.get(id) ?? this.vacancies.pop() ?? this.addSlot();
    this.unconfirmed.delete(id);
    this.slots.set(id, slot);
    this.ids[slot] = id;
    return slot;
  }

  private addSlot(): number {
    const count = ++this.slotCount;
    this.ids = withCapacity(this.ids, count);
    this.species = withCapacity(this.species, count);
    this.flags = withCapacity(this.flags, count);
    this.firstHeadings = withCapacity(this.firstHeadings, count);
    this.positions = withCapacity(this.positions, count * 3);
    if (count > this.attributes[0].length)
      this.attributes = this.attributes.map((column) => withCapacity(column, count));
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
