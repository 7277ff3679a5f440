// Repeats a call to the server, without overloading it.

import { CallError, Code } from "../stream/calls";

export interface PollOptions<Value> {
  fetchValue(): Promise<Value>;
  /** The shortest time from a response to the next call. After a slow response the wait is longer. */
  intervalMs: number;
  /** If given, the call is repeated only once this value has changed. */
  version?: () => unknown;
  /** Whether a response can lag behind its version, so that each version is requested twice. */
  lags?: boolean;
  /** Whether this response can never change, which ends the polling. */
  isFinal?: (value: Value) => boolean;
  /** Calls that share a queue never run at the same time. */
  queue?: SerialQueue;
}

export type PollResult<Value> = { value?: Value; error?: CallError };

const INTERVAL_PER_CALL_TIME = 3;
const MAX_INTERVAL_MS = 20_000;
const IDLE_CHECK_MS = 50;
/** Errors after which a retry may succeed. */
const TRANSIENT_CODES: number[] = [Code.unavailable, Code.resourceExhausted];
/** Errors after which no retry will succeed. */
const PERMANENT_CODES: number[] = [Code.unimplemented, Code.failedPrecondition, Code.permissionDenied];

export class SerialQueue {
  private last: Promise<unknown> = Promise.resolve();

  run<Value>(task: () => Promise<Value>): Promise<Value> {
    const result = this.last.then(task);
    this.last = result.catch(() => undefined);
    return result;
  }
}

/**
 * Polls only while `mayPoll` is true. Returns a function that stops it. A call in flight is not cancelled, since the
 * server would finish the work anyway.
 */
export function poll<Value>(
  options: PollOptions<Value>,
  mayPoll: () => boolean,
  onResult: (result: PollResult<Value>) => void,
): () => void {
  const queue = options.queue ?? new SerialQueue();
  let stopped = false;
  let value: Value | undefined;
  let answered: { version?: unknown; times: number } = { times: 0 };
  let timer: ReturnType<typeof setTimeout> | undefined;

  const isSettled = () => answered.times > (options.lags ? 1 : 0) && answered.version === options.version?.();
  const isDue = () => !stopped && mayPoll() && !(options.version && isSettled());

  /** Returns how long to wait, or undefined if the polling is over. */
  const pollIfDue = async (): Promise<number | undefined> => {
    if (!isDue()) return IDLE_CHECK_MS;
    const began = performance.now();
    const version = options.version?.();
    let error: CallError | undefined;
    try {
      value = await options.fetchValue();
    } catch (thrown) {
      error = asCallError(thrown);
    }
    if (!error || !TRANSIENT_CODES.includes(error.code)) {
      answered = { version, times: answered.version === version ? answered.times + 1 : 1 };
      if (error) value = undefined;
    }
    if (!stopped) onResult({ value, error });
    const isOver = error ? PERMANENT_CODES.includes(error.code) : options.isFinal?.(value as Value);
    if (isOver) return undefined;
    return Math.max(
      options.intervalMs,
      Math.min((performance.now() - began) * INTERVAL_PER_CALL_TIME, MAX_INTERVAL_MS),
    );
  };

  const loop = () => {
    void queue.run(pollIfDue).then((waitMs) => {
      if (waitMs !== undefined && !stopped) timer = setTimeout(loop, waitMs);
    });
  };
  loop();
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}

export function asCallError(thrown: unknown): CallError {
  return thrown instanceof CallError ? thrown : new CallError(Code.internal, String(thrown));
}
