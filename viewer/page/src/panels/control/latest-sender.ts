// Sends a value that changes quickly, such as a slider's, without flooding the server.

import { sleep } from "../../sleep";

/** Makes one call at a time, with a pause after each. Values that come meanwhile are merged into the next. */
export class LatestSender<Value> {
  private waiting: { value: Value } | undefined;
  private busy = false;

  /** `send` must not reject. */
  constructor(
    private readonly send: (value: Value) => Promise<void>,
    private readonly pauseMs: number,
    private readonly merge: (earlier: Value, later: Value) => Value = (_, later) => later,
  ) {}

  submit(value: Value): void {
    this.waiting = { value: this.waiting ? this.merge(this.waiting.value, value) : value };
    if (!this.busy) void this.flush();
  }

  private async flush(): Promise<void> {
    this.busy = true;
    while (this.waiting) {
      const { value } = this.waiting;
      this.waiting = undefined;
      await this.send(value);
      await sleep(this.pauseMs);
    }
    this.busy = false;
  }
}
