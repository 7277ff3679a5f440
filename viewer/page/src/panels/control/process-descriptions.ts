// What the status says of the agent processes, in plain words.

import {
  ClientState,
  type ClientStatus,
  type LostTime,
  type StatusResponse,
} from "../../../generated/ecotone/v1/operator_pb";
import { formatAmount, formatCount, formatDecimal } from "../../format";

/** A shorter wait is an ordinary tick, and is not reported. */
const LONG_WAIT_SECONDS = 1;

const LOSS_WORDING: Partial<Record<string, string>> = {
  late: "answers were late",
  failed: "the mind failed",
  replaced: "another mind stood in",
};

/** Why a world that is not paused stands still. */
export function describeWait({ clientsWanted, waitedSeconds, clients }: StatusResponse): string | undefined {
  if (clientsWanted > 0)
    return `The world waits for ${clientsWanted} more agent ${clientsWanted > 1 ? "processes" : "process"} to join.`;
  const awaited = clients.filter(({ state }) => state === ClientState.AWAITED).map(({ name }) => `“${name}”`);
  if (waitedSeconds < LONG_WAIT_SECONDS || awaited.length === 0) return undefined;
  return `The world waits for ${awaited.join(", ")}.`;
}

export function describeDeadline(deadlineMs: number | undefined): string {
  return deadlineMs === undefined ? "none: the world waits for its minds" : `${formatCount(deadlineMs)} ms`;
}

export function describeLostTime({ cause, agentSeconds, share }: LostTime): string {
  const percent = share < 0.001 ? "under 0.1" : formatDecimal(share * 100, 1);
  const seconds = agentSeconds < 10 ? formatDecimal(agentSeconds, 1) : formatCount(agentSeconds);
  return `${LOSS_WORDING[cause] ?? cause} for ${percent}% of their time (${seconds} animal-seconds)`;
}

export function describeLoad({ agents, avatars, decisions }: ClientStatus): string {
  return avatars > 0
    ? `${formatAmount(avatars, "avatar")} · ${formatAmount(decisions, "order")}`
    : `${formatAmount(agents, "animal")} · ${formatAmount(decisions, "decision")}`;
}

export function describeFailures({ failedDecisions }: ClientStatus): string | undefined {
  return failedDecisions > 0 ? `Its mind failed on ${formatAmount(failedDecisions, "percept")}.` : undefined;
}
