// Tells a server that is frozen from one that has nothing to send, as when it is paused.

/** After so long with nothing from the stream, the server is asked whether it is there. */
export const QUIET_MS = 1500;
export const PATIENCE_MS = 3000;

export class Heartbeat {
  private timer: ReturnType<typeof setTimeout> | undefined;
  private isAsking = false;
  private isStopped = false;

  /** `onVerdict` hears whether each question was answered in time, and of an answer that comes late. */
  constructor(
    private readonly ask: () => Promise<unknown>,
    private readonly onVerdict: (answers: boolean) => void,
  ) {
    this.postpone();
  }

  /** Call it whenever the server has sent something. */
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
    // A browser allows only six connections to a host, so unanswered questions must not pile up.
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
