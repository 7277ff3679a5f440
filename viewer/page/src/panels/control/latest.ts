// Sends a value that changes quickly, such as a slider's, without flooding the server.

import { sleep } from "../../sleep";

/**
 * Makes one call at a time, with a pause after each. Values that come meanwhile are merged, and the last is always
 * sent.
 */
export class LatestSender<Wish> {
  private waiting: { wish: Wish } | undefined;
  private busy = false;

  /** `send` must not reject. */
  constructor(
    private readonly send: (wish: Wish) => Promise<void>,
    private readonly pauseMs: number,
    private readonly merge: (earlier: Wish, later: Wish) => Wish = (_, later) => later,
  ) {}

  want(wish: Wish): void {
    this.waiting = { wish: this.waiting ? this.merge(this.waiting.wish, wish) : wish };
    if (!this.busy) void this.catchUp();
  }

  private async catchUp(): Promise<void> {
    this.busy = true;
    while (this.waiting) {
      const { wish } = this.waiting;
      this.waiting = undefined;
      await this.send(wish);
      await sleep(this.pauseMs);
    }
    this.busy = false;
  }
}
