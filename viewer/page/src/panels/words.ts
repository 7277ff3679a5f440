// The protocol's enums and flags in plain words.

import { OutcomeStatus } from "../../generated/ecotone/v1/agent_pb";
import type { Demise } from "../../generated/ecotone/v1/explain_pb";
import { ActionKind, Flag, type Species } from "../../generated/ecotone/v1/world_pb";
import { capitalised, formatColour } from "../format";

/** As an order, and as something under way. A target or a point may follow. */
const ACTIONS: Partial<Record<ActionKind, [order: string, underWay: string]>> = {
  [ActionKind.UNSPECIFIED]: ["Carry on", "Idle"],
  [ActionKind.REST]: ["Rest", "Resting"],
  [ActionKind.WALK]: ["Walk", "Walking"],
  [ActionKind.GO_TO]: ["Go", "Travelling"],
  [ActionKind.GRAZE]: ["Graze", "Grazing"],
  [ActionKind.DRINK]: ["Drink", "Drinking"],
  [ActionKind.HUNT]: ["Hunt", "Hunting"],
  [ActionKind.FLEE]: ["Flee", "Fleeing"],
  [ActionKind.HIDE]: ["Hide", "Hiding"],
  [ActionKind.COURT]: ["Court", "Courting"],
  [ActionKind.FLY]: ["Fly", "Flying"],
  [ActionKind.FLOCK]: ["Flock", "Flocking"],
  [ActionKind.STEER]: ["Steer", "Steering"],
};

/** For actions that start with a journey: on the way, and once there. */
const STAGES: Partial<Record<ActionKind, [going: string, there: string]>> = {
  [ActionKind.GRAZE]: ["Going to graze", "Grazing"],
  [ActionKind.DRINK]: ["Going to drink", "Drinking"],
  [ActionKind.HUNT]: ["Hunting", "Eating"],
  [ActionKind.HIDE]: ["Making for a burrow", "Hiding"],
};

const OUTCOMES: Partial<Record<OutcomeStatus, string>> = {
  [OutcomeStatus.DONE]: "done",
  [OutcomeStatus.REPLACED]: "replaced",
  [OutcomeStatus.ILLEGAL]: "not allowed",
  [OutcomeStatus.INVALID]: "made no sense",
  [OutcomeStatus.TOO_LATE]: "too late",
  [OutcomeStatus.UNREACHABLE]: "no route",
  [OutcomeStatus.BLOCKED]: "blocked",
  [OutcomeStatus.GONE]: "target gone",
  [OutcomeStatus.NO_WATER]: "no water",
  [OutcomeStatus.MISSED]: "missed",
  [OutcomeStatus.EXHAUSTED]: "too tired",
  [OutcomeStatus.FULL]: "burrow full",
  [OutcomeStatus.REFUSED]: "turned down",
  [OutcomeStatus.NOT_READY]: "not ready",
  [OutcomeStatus.DIED]: "died first",
  [OutcomeStatus.BUSY]: "mid-meal",
};

const STATES: [Flag, string][] = [
  [Flag.JUVENILE, "young"],
  [Flag.PREGNANT, "pregnant"],
  [Flag.READY, "ready to mate"],
  [Flag.HIDDEN, "in a burrow"],
  [Flag.AIRBORNE, "airborne"],
];

/** The swatch of an animal or an avatar whose colour is not known. */
export const UNPAINTED = 0x8899a0;

export const orderWords = (kind: ActionKind) => ACTIONS[kind]?.[0] ?? `Action ${kind}`;
export const underWayWords = (kind: ActionKind) => ACTIONS[kind]?.[1] ?? `Action ${kind}`;
export const doingWords = (kind: ActionKind, arrived: boolean) =>
  STAGES[kind]?.[Number(arrived)] ?? underWayWords(kind);
export const outcomeWords = (status: OutcomeStatus) => OUTCOMES[status] ?? `outcome ${status}`;
export const isFemale = (flags: number) => (flags & Flag.FEMALE) !== 0;

export function flagWords(flags: number): string {
  const states = STATES.filter(([flag]) => flags & flag).map(([, words]) => words);
  return [isFemale(flags) ? "female" : "male", ...states].join(" · ");
}

export function deathWords({ cause, killerSpecies }: Demise): string {
  return killerSpecies ? `eaten by ${killerSpecies}` : `died of ${cause}`;
}

export function animalName(species: string | undefined, id: number | bigint): string {
  return `${capitalised(species ?? "animal")} ${id}`;
}

export function coatOf(species: Species | undefined, female = false): string {
  return formatColour((female ? species?.looks?.femaleColour : species?.looks?.maleColour) ?? UNPAINTED);
}
