// Repeats a call to the server, without overloading it.

import { CallError, Code } from "../stream/calls";

export interface Question<Value> {
  ask(): Promise<Value>;
  /** The shortest time from a response to the next call. After a slow response the wait is longer. */
  restMs: number;
  /** If given, the call is repeated only once this value has changed. */
  version?: () => unknown;
  /** Whether a response can lag behind its version, so that each version is requested twice. */
  lags?: boolean;
  /** Whether this response can never change, which ends the polling. */
  isFinal?: (value: Value) => boolean;
  /** Calls that share a queue never run at the same time. */
  lane?: Lane;
}

export type Answer<Value> = { value?: Value; error?: CallError };

const REST_PER_WORK = 3;
const LONGEST_REST_MS = 20_000;
const LOOK_MS = 50;
/** Errors after which a retry may succeed. */
const PASSING: number[] = [Code.unavailable, Code.resourceExhausted];
/** Errors after which no retry will succeed. */
const LASTING: number[] = [Code.unimplemented, Code.failedPrecondition, Code.permissionDenied];

export class Lane {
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
  question: Question<Value>,
  mayAsk: () => boolean,
  onAnswer: (answer: Answer<Value>) => void,
): () => void {
  const lane = question.lane ?? new Lane();
  let stopped = false;
  let value: Value | undefined;
  let answered: { version?: unknown; times: number } = { times: 0 };
  let timer: ReturnType<typeof setTimeout> | undefined;

  const isSettled = () =>
    answered.times > (question.lags ? 1 : 0) && answered.version === question.version?.();
  const isDue = () => !stopped && mayAsk() && !(question.version && isSettled());

  /** Returns how long to wait, or undefined if the polling is over. */
  const askIfDue = async (): Promise<number | undefined> => {
    if (!isDue()) return LOOK_MS;
    const began = performance.now();
    const version = question.version?.();
    let error: CallError | undefined;
    try {
      value = await question.ask();
    } catch (thrown) {
      error = asCallError(thrown);
    }
    if (!error || !PASSING.includes(error.code)) {
      answered = { version, times: answered.version === version ? answered.times + 1 : 1 };
      if (error) value = undefined;
    }
    if (!stopped) onAnswer({ value, error });
    const isOver = error ? LASTING.includes(error.code) : question.isFinal?.(value as Value);
    if (isOver) return undefined;
    return Math.max(question.restMs, Math.min((performance.now() - began) * REST_PER_WORK, LONGEST_REST_MS));
  };

  const turn = () => {
    void lane.run(askIfDue).then((waitMs) => {
      if (waitMs !== undefined && !stopped) timer = setTimeout(turn, waitMs);
    });
  };
  turn();
  return () => {
    stopped = true;
    clearTimeout(timer);
  };
}

export function asCallError(thrown: unknown): CallError {
  return thrown instanceof CallError ? thrown : new CallError(Code.internal, String(thrown));
}
