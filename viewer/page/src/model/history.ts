// The populations over the whole run, in bounded memory.

import type { Census } from "../../generated/ecotone/v1/viewer_pb";
import type { FramePart } from "../stream/decode";

export interface Sample {
  tick: number;
  /** The plants, and then each species. */
  counts: number[];
}

export const MOST_SAMPLES = 2048;

export class History {
  private past: Sample[] = [];
  private present: Sample | undefined;
  /** The fewest ticks between two kept samples. */
  private spacing = 1;

  /** Oldest first. The last is the present. */
  get samples(): Sample[] {
    const { past, present } = this;
    return present ? [...past.filter(({ tick }) => tick < present.tick), present] : past;
  }

  apply({ keyframe, history, census }: FramePart): void {
    if (keyframe) {
      this.past = [];
      this.spacing = 1;
    }
    for (const entry of history) this.keep(toSample(entry));
    if (census) this.present = toSample(census);
    while (this.past.length > MOST_SAMPLES) {
      const dense = this.past;
      this.past = [];
      this.spacing *= 2;
      for (const sample of dense) this.keep(sample);
    }
  }

  private keep(sample: Sample): void {
    const last = this.past.at(-1);
    if (!last || sample.tick - last.tick >= this.spacing) this.past.push(sample);
  }
}

function toSample({ tick, plants, animals }: Census): Sample {
  return { tick: Number(tick), counts: [plants, ...animals].map(Number) };
}
