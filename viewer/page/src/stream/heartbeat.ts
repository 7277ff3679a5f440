// Distinguishes a frozen server from one that has nothing to send, as when it is paused.

/** After this long with nothing from the stream, the server is pinged. */
export const QUIET_MS = 1500;
export const PATIENCE_MS = 3000;

export class Heartbeat {
  private timer: ReturnType<typeof setTimeout> | undefined;
  private isAsking = false;
  private isStopped = false;

  /** `onResult` is told whether each ping was answered in time, and is called again for a late answer. */
  constructor(
    private readonly ask: () => Promise<unknown>,
    private readonly onVerdict: (answers: boolean) => void,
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
      this.onVerdict(false);
    }, PATIENCE_MS);
    // A browser allows only six connections to a host, so unanswered pings must not pile up.
    if (this.isAsking) return;
    this.isAsking = true;
    const answered = await this.ask().then(
      () => true,
      () => false,
    );
    this.isAsking = false;
    if (answered && !this.isStopped) this.onVerdict(true);
    this.postpone();
  }
}
