// Distinguishes a frozen server from one that has nothing to send, as when it is paused.

/** After this long with nothing from the stream, the server is pinged. */
export const QUIET_MS = 1500;
export const TIMEOUT_MS = 3000;

export class Heartbeat {
  private timer: ReturnType<typeof setTimeout> | undefined;
  private isPinging = false;
  private isStopped = false;

  /** `onResult` is told whether each ping was answered in time, and is called again for a late answer. */
  constructor(
    private readonly ping: () => Promise<unknown>,
    private readonly onResult: (answers: boolean) => void,
  ) {
    this.postpone();
  }

  /** To be called whenever the server has sent something. */
  postpone(): void {
    clearTimeout(this.timer);
    if (this.isStopped) return;
    this.timer = setTimeout(() => {
      void this.probe();
    }, QUIET_MS);
  }

  stop(): void {
    this.isStopped = true;
    clearTimeout(this.timer);
  }

  private async probe(): Promise<void> {
    this.timer = setTimeout(() => {
      this.onResult(false);
    }, TIMEOUT_MS);
    // A browser allows only six connections to a host, so unanswered pings must not pile up.
    if (this.isPinging) return;
    this.isPinging = true;
    const answered = await this.ping().then(
      () => true,
      () => false,
    );
    this.isPinging = false;
    if (answered && !this.isStopped) this.onResult(true);
    this.postpone();
  }
}
