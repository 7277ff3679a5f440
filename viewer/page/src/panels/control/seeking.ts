// Seeks and steps in a recording. A step counts from the last tick requested, however far the frames lag behind.

import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import { clamp } from "../../clamp";
import { useLatest, usePage, useWorld } from "../hooks";
import { LatestSender } from "./latest-sender";
import { useOperator } from "./operator";

const PAUSE_MS = 80;
/** A requested tick is dropped once frames have shown other ticks for this long. */
const HOLD_MS = 4000;

export interface Seeking {
  /** The tick that has been asked for, until the world has got there. */
  sought: number | undefined;
  /** `seek`, `stepBack` and `step` all pause the recording. */
  seek: (tick: number) => void;
  stepBack: () => void;
  step: () => void;
}

/**
 * An optional seek and then some steps, which together lead to `goal`. Unlike a seek, steps keep the trails and the
 * heat map.
 */
interface Move {
  seek?: number;
  steps: number;
  goal: number;
}

const merge = (earlier: Move, later: Move): Move =>
  later.seek === undefined ? { ...earlier, steps: earlier.steps + later.steps, goal: later.goal } : later;

export function useSeeking(): Seeking {
  const { session } = usePage();
  const world = useWorld();
  const operator = useLatest(useOperator());
  const { firstTick = 0n, lastTick = 0n, limitation = "" } = world.scene.timeline ?? {};
  // A ref as well as state, since two key presses can come before the next render.
  const goal = useRef<number>(undefined);
  const [sought, setSought] = useState<{ tick: number; accepted: boolean }>();
  const setGoal = (tick: number | undefined, accepted = false) => {
    goal.current = tick;
    setSought(tick === undefined ? undefined : { tick, accepted });
  };
  const sender = useMemo(() => {
    const send = async ({ seek, steps, goal: tick }: Move) => {
      const request = seek === undefined ? { steps } : { paused: true, seek: BigInt(seek), steps };
      const accepted = await operator.current.steer(request);
      if (goal.current === tick) setGoal(accepted ? tick : undefined, true);
    };
    return new LatestSender(send, PAUSE_MS, merge);
  }, []);

  useEffect(() => {
    if (!sought?.accepted) return undefined;
    const clearGoal = () => {
      if (goal.current === sought.tick) setGoal(undefined);
    };
    // No frame comes during a seek, which can take long, so the timer starts at the next frame. A recording that shows
    // only checkpoints seeks at once.
    let timer = limitation ? window.setTimeout(clearGoal, HOLD_MS) : undefined;
    const stop = session.on(() => {
      if (session.world?.tick === sought.tick || !session.world?.transport.paused) clearGoal();
      timer ??= window.setTimeout(clearGoal, HOLD_MS);
    });
    if (session.world?.tick === sought.tick) clearGoal();
    return () => {
      clearTimeout(timer);
      stop();
    };
  }, [sought]);

  const clampTick = (tick: number) => clamp(tick, Number(firstTick), Number(lastTick));
  // A recording that shows only its checkpoints does not stop at the tick that was asked for.
  const here = () => (limitation ? world.tick : (goal.current ?? world.tick));
  const seek = (tick: number) => {
    setGoal(clampTick(tick));
    sender.submit({ seek: clampTick(tick), steps: 0, goal: clampTick(tick) });
  };
  return {
    sought: sought?.tick,
    seek,
    stepBack: () => {
      seek(here() - 1);
    },
    step: () => {
      const next = clampTick(here() + 1);
      if (!limitation && (world.transport.paused || goal.current !== undefined)) setGoal(next);
      sender.submit({ steps: 1, goal: next });
    },
  };
}
