// The running world's settings, with the user's changes shown from the moment that they are made.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { OperatorService } from "../../../generated/ecotone/v1/operator_pb";
import { call, type CallError } from "../../stream/calls";
import { useLatest, usePoll } from "../hooks";
import { asCallError } from "../poll";
import { changesFor, labelOf, type Values } from "./knobs";
import { LatestSender } from "./latest";
import { type Refusal, reword } from "./refusals";

const { getSettings, set } = OperatorService.method;
/** The settings are polled, because another operator may change them. */
const REST_MS = 2000;
/** The pause between changes, each of which is written to the recording. */
const PAUSE_MS = 120;

export interface LiveSettings {
  values: Values | undefined;
  error: CallError | undefined;
  /** The server's refusal of the last change. */
  refusal: Refusal | undefined;
  change: (key: string, value: string) => void;
}

/** `since` is when the server accepted the change. */
type Change = { value: string; since?: number };

/** `onUnseenRefusal` is called for a refusal that arrives after the panel has been closed. */
export function useLiveSettings(onUnseenRefusal: (words: string) => void): LiveSettings {
  const isClosed = useRef(false);
  useLayoutEffect(
    () => () => {
      isClosed.current = true;
    },
    [],
  );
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
      const changes = changesFor(keys, current.current() ?? {});
      let refused: Refusal | undefined;
      try {
        await call(set, { changes });
        for (const [key, { value }] of batch) taken.set(key, { value, since: performance.now() });
      } catch (thrown) {
        const { key, words } = reword(asCallError(thrown).message, changes, labelOf);
        refused = { key: key !== undefined && keys.includes(key) ? key : keys.at(-1), words };
        if (isClosed.current) onUnseenRefusal(`The change was not made. ${words}`);
      }
      for (const [key, change] of batch) if (sent.get(key) === change) sent.delete(key);
      setOutcome({ refusal: refused });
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
