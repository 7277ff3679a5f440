// Asks the server the same thing again and again, without crowding it.

import { CallError, Code } from "../stream/calls";

export interface Question<Value> {
  ask(): Promise<Value>;
  /** The least time from an answer to the next call. A slow answer earns the server a longer rest. */
  restMs: number;
  /** If given, the question is repeated only once this has changed. */
  version?: () => unknown;
  /** Whether an answer can be a little behind its version, so that it is worth asking a second time. */
  lags?: boolean;
  /** Whether this answer can never change. */
  isFinal?: (value: Value) => boolean;
  /** Questions in one lane are never asked at the same time. */
  lane?: Lane;
}

export type Answer<Value> = { value?: Value; error?: CallError };

const REST_PER_WORK = 3;
const LONGEST_REST_MS = 20_000;
const LOOK_MS = 50;
/** Asking again may help. */
const PASSING: number[] = [Code.unavailable, Code.resourceExhausted];
/** Asking again never will. */
const LASTING: number[] = [Code.unimplemented, Code.failedPrecondition, Code.permissionDenied];

export class Lane {
  private last: Promise<unknown> = Promise.resolve();

  run<Value>(task: () => Promise<Value>): Promise<Value> {
    const result = this.last.then(task);
    this.last = result.catch(() => undefined);
    return result;
  }
}

/** It asks only while `mayAsk`. Returns how to stop. A call under way is left to finish, as the server would go on. */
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

  /** Returns how long to wait, or undefined if there is no more to ask. */
  const askIfDue = async (): Promise<number | undefined> => {
    if (!isDue()) return LOOK_MS;
    const [began, version] = [performance.now(), question.version?.()];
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
    if (error ? LASTING.includes(error.code) : question.isFinal?.(value as Value)) return undefined;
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
