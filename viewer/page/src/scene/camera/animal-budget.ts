// How many animals this machine can draw smoothly, judged by the time between renders.

const LIMITS = { min: 4000, first: 30_000, max: 300_000 };
/** Median times between renders. */
const SLOW_MS = 45;
const QUICK_MS = 22;
/** The budget is revised after this many renders, or after this time if that is sooner. */
const SAMPLE = { renders: 20, ms: 1500 };

export class AnimalBudget {
  maxAnimals: number;
  /** A little under the last number that proved too many. It creeps up, since that may have been bad luck. */
  private ceiling = LIMITS.max;
  private intervals: number[] = [];
  private readonly isFixed: boolean;

  /** `?animals=N` in the URL's `query` fixes the budget. */
  constructor(query: string) {
    const asked = Math.floor(Number(new URLSearchParams(query).get("animals")));
    this.isFixed = asked >= 1;
    this.maxAnimals = this.isFixed ? Math.min(asked, 2 ** 31) : LIMITS.first;
  }

  /** Records a render that came straight after another, while the page held `held` animals. */
  recordRender(intervalMs: number, held: number): void {
    const { intervals } = this;
    if (this.isFixed) return;
    intervals.push(intervalMs);
    const spentMs = intervals.reduce((sum, interval) => sum + interval);
    if (intervals.length < 3 || (intervals.length < SAMPLE.renders && spentMs < SAMPLE.ms)) return;
    this.intervals = [];

    const medianMs = intervals.sort((a, b) => a - b)[intervals.length >> 1];
    let max = this.maxAnimals;
    if (medianMs > SLOW_MS && held > LIMITS.min) {
      this.ceiling = Math.min(held, max) * 0.85;
      max = this.ceiling * Math.max(SLOW_MS / medianMs, 0.4);
    } else if (medianMs < QUICK_MS && held > max * 0.8) {
      this.ceiling = Math.min(this.ceiling * 1.01, LIMITS.max);
      max = Math.min(max * 1.6, this.ceiling);
    }
    this.maxAnimals = Math.round(Math.max(max, LIMITS.min));
  }
}
