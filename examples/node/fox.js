// A fox's mind: from one percept to one decision. It remembers nothing.

/** @import { Action } from "./generated/ecotone/v1/Action.js" */
/** @import { Percept__Output as Percept } from "./generated/ecotone/v1/Percept.js" */
/** @import { Species__Output as Species } from "./generated/ecotone/v1/Species.js" */

/** Actions that end by themselves, and are worth seeing through. */
const COMMITMENTS = ["ACTION_KIND_HUNT", "ACTION_KIND_DRINK", "ACTION_KIND_COURT"];

/**
 * @param {Percept} percept
 * @param {Species} species
 * @returns {Action | null} The next action, or null to carry on.
 */
export function decide({ body, animals, water, outcomes }, species) {
  if (!body || (body.action && COMMITMENTS.includes(body.action.kind))) return null;

  // An action that cannot start is refused at once, so asking again now would only spin.
  const failed = outcomes.some(
    ({ status }) => !["OUTCOME_STATUS_DONE", "OUTCOME_STATUS_REPLACED"].includes(status),
  );
  if (!failed) {
    /** @param {string} name */
    const need = (name) => body.needs[species.needs.indexOf(name)];
    const spring = water ?? body.lastDrink;
    const prey = animals.find((animal) => animal.catchable);
    const mate = animals.find((animal) => animal.mate);

    if (spring && need("thirst") > (water ? 0.2 : 0.5)) return { kind: "ACTION_KIND_DRINK", point: spring };
    if (prey && need("hunger") > 0.1) return { kind: "ACTION_KIND_HUNT", target: prey.id };
    if (mate) return { kind: "ACTION_KIND_COURT", target: mate.id };
  }

  // Roam roughly straight on, or in any direction after walking into something.
  const blocked = outcomes.some(({ status }) => status === "OUTCOME_STATUS_BLOCKED");
  const turn = (Math.random() - 0.5) * (blocked ? 2 * Math.PI : 1);
  const angle = Math.atan2(body.heading?.z ?? 0, body.heading?.x ?? 1) + turn;
  return { kind: "ACTION_KIND_WALK", point: { x: Math.cos(angle), z: Math.sin(angle) } };
}
