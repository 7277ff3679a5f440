// The running world's settings, with the user's changes shown from the moment that they are made.

import { useMemo, useState } from "preact/hooks";

import { OperatorService } from "../../../generated/ecotone/v1/operator_pb";
import { call, type CallError } from "../../stream/calls";
import { useLatest, usePoll } from "../hooks";
import { asCallError } from "../poll";
import { changesFor, type Values } from "./knobs";
import { LatestSender } from "./latest";

const { getSettings, set } = OperatorService.method;
/** Another operator may change them. */
const REST_MS = 2000;
/** Every change goes into the recording. */
const PAUSE_MS = 120;

export interface LiveSettings {
  values: Values | undefined;
  error: CallError | undefined;
  /** Of the last change. */
  refusal: { key: string; words: string } | undefined;
  change: (key: string, value: string) => void;
}

/** `since` is when the server took it. */
type Change = { value: string; since?: number };

export function useLiveSettings(): LiveSettings {
  const ask = async () => ({ askedAt: performance.now(), ...(await call(getSettings, {})) });
  const { value: told, error } = usePoll({ ask, restMs: REST_MS }, []);
  const { sent, taken } = useMemo(
    () => ({ sent: new Map<string, Change>(), taken: new Map<string, Change>() }),
    [],
  );
  const [{ refusal }, setOutcome] = useState<Pick<LiveSettings, "refusal">>({ refusal: undefined });

  const current = useLatest((): Values | undefined => {
    if (!told) return undefined;
    const newer = [...taken, ...sent].filter(([, { since }]) => since === undefined || since >= told.askedAt);
    return { ...told.values, ...Object.fromEntries(newer.map(([key, { value }]) => [key, value])) };
  });

  const sender = useMemo(() => {
    const send = async (keys: string[]) => {
      const batch = [...sent].filter(([key]) => keys.includes(key));
      let words: string | undefined;
      try {
        await call(set, { changes: changesFor(keys, current.current() ?? {}) });
        for (const [key, { value }] of batch) taken.set(key, { value, since: performance.now() });
      } catch (thrown) {
        words = asCallError(thrown).message;
      }
      for (const [key, change] of batch) if (sent.get(key) === change) sent.delete(key);
      setOutcome({ refusal: words === undefined ? undefined : { key: keys[keys.length - 1], words } });
    };
    return new LatestSender(send, PAUSE_MS, (earlier, later) => [...new Set([...earlier, ...later])]);
  }, []);

  const change = (key: string, value: string) => {
    sent.set(key, { value });
    setOutcome({ refusal });
    sender.want([key]);
  };
  return { values: current.current(), error, refusal, change };
}
