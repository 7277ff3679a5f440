// Finds where the selected animal or avatar is drawn.

import { Vector3 } from "three";

import { Flag } from "../../generated/ecotone/v1/world_pb";
import type { Motion } from "../model/motion";
import { sizeOf, type World } from "../model/world";
import type { Selection } from "../state";
import type { Fleet } from "./built/fleet";

/** All that can be selected. */
export interface Cast {
  world: World;
  motion: Motion;
  fleet: Pick<Fleet, "measure">;
}

export interface Subject {
  name: string;
  /** In the map's frame. */
  foot: Vector3;
  size: number;
  height: number;
  airborne: boolean;
}

/** Undefined if the selection is dead, or the page does not hold it yet. */
export function findSubject(
  selection: Selection | undefined,
  { world, motion, fleet }: Cast,
): Subject | undefined {
  if (!selection) return undefined;
  if (selection.kind === "avatar") {
    const avatar = motion.avatars.byName.get(selection.name);
    if (!avatar) return undefined;
    const name = avatar.label || avatar.name;
    return { name, foot: new Vector3().copy(avatar), airborne: false, ...fleet.measure(avatar.type) };
  }
  const slot = motion.slotOf(selection.id);
  if (slot === undefined) return undefined;
  const species = world.info.species[motion.species[slot]];
  return {
    name: `${species.name} ${selection.id}`,
    foot: new Vector3().fromArray(motion.positions, slot * 3),
    size: sizeOf(species),
    height: sizeOf(species),
    airborne: (motion.flags[slot] & Flag.AIRBORNE) !== 0,
  };
}
