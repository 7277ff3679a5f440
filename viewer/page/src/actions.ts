// How actions are worded and coloured, in the panels and in the scene.

import { ActionKind } from "../generated/ecotone/v1/world_pb";
import { enumName } from "./enum-names";
import { capitalised } from "./format";

interface ActionStyle {
  /** The action as a decision. The default is its name in the protocol. */
  decided?: string;
  /** The action while it is under way. */
  ongoing: string;
  /** Replaces `ongoing` once the animal has reached the plant, water, prey or burrow. */
  arrived?: string;
  /** Goes before the action's point, if the point is a place and not a direction. */
  preposition?: string;
  legend?: LegendStyle;
}

/** Actions may share one. The colour is 0xRRGGBB. */
export interface LegendStyle {
  label: string;
  colour: number;
}

const WALKING = { label: "walking", colour: 0x19e0f0 };
const FLYING = { label: "flying", colour: 0x3ddc55 };

/** An entry is optional. An action without one is shown by its name in the protocol, and gets a spare colour. */
const STYLES: Partial<Record<ActionKind, ActionStyle>> = {
  [ActionKind.UNSPECIFIED]: { decided: "Carry on", ongoing: "Idle" },
  [ActionKind.REST]: { ongoing: "Resting", legend: { label: "resting", colour: 0x7a45e0 } },
  [ActionKind.WALK]: { ongoing: "Walking", legend: WALKING },
  [ActionKind.GO_TO]: { decided: "Go", ongoing: "Travelling", preposition: "to", legend: WALKING },
  [ActionKind.GRAZE]: {
    ongoing: "Going to graze",
    arrived: "Grazing",
    preposition: "at",
    legend: { label: "grazing", colour: 0xffd21f },
  },
  [ActionKind.DRINK]: {
    ongoing: "Going to drink",
    arrived: "Drinking",
    preposition: "at",
    legend: { label: "drinking", colour: 0x2450ff },
  },
  [ActionKind.HUNT]: {
    ongoing: "Hunting",
    arrived: "Eating",
    legend: { label: "hunting", colour: 0xf01e2c },
  },
  [ActionKind.FLEE]: {
    ongoing: "Fleeing",
    preposition: "from",
    legend: { label: "fleeing", colour: 0xff8a1f },
  },
  [ActionKind.HIDE]: {
    ongoing: "Making for a burrow",
    arrived: "Hiding",
    preposition: "at",
    legend: { label: "hiding", colour: 0xa8561c },
  },
  [ActionKind.COURT]: { ongoing: "Courting", legend: { label: "courting", colour: 0xffa8d2 } },
  [ActionKind.FLY]: { ongoing: "Flying", preposition: "to", legend: FLYING },
  [ActionKind.FLOCK]: { ongoing: "Flocking", legend: FLYING },
  [ActionKind.STEER]: { ongoing: "Steering", legend: { label: "steered", colour: 0xf01ee0 } },
};

/** None is among the colours above. */
const SPARE_COLOURS = [0x0f9b8e, 0xc8f25a, 0x9fc4ff, 0x8f1048, 0xffe9b0, 0x1c2a6b];

function actionName(kind: ActionKind): string {
  return enumName(ActionKind, kind) ?? `action ${kind}`;
}

/** Such as "Graze". A target or a point may follow. */
export function describeDecidedAction(kind: ActionKind): string {
  return STYLES[kind]?.decided ?? capitalised(actionName(kind));
}

/** Such as "Going to graze", and once the animal has arrived "Grazing". */
export function describeOngoingAction(kind: ActionKind, arrived: boolean): string {
  const style = STYLES[kind];
  if (arrived && style?.arrived) return style.arrived;
  return style?.ongoing ?? capitalised(actionName(kind));
}

/** Undefined if the action's point is not known to be a place. */
export function actionPreposition(kind: ActionKind): string | undefined {
  return STYLES[kind]?.preposition;
}

export function actionLegend(kind: ActionKind): LegendStyle {
  return (
    STYLES[kind]?.legend ?? { label: actionName(kind), colour: SPARE_COLOURS[kind % SPARE_COLOURS.length] }
  );
}
