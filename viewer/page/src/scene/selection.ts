// Finds where the selected animal or avatar is drawn.

import { Vector3 } from "three";

import { Flag } from "../../generated/ecotone/v1/world_pb";
import type { Motion } from "../model/motion";
import { sizeOf, type World } from "../model/world";
import type { Selection } from "../state";
import type { AvatarRenderer } from "./objects/avatar-renderer";

/** All that can be selected. */
export interface Selectables {
  world: World;
  motion: Motion;
  avatarRenderer: Pick<AvatarRenderer, "measure">;
}

export interface SelectedEntity {
  name: string;
  /** In the map's frame. */
  foot: Vector3;
  size: number;
  height: number;
  airborne: boolean;
}

/** Undefined if the selection is dead, or the page does not hold it yet. */
export function locateSelection(
  selection: Selection | undefined,
  { world, motion, avatarRenderer }: Selectables,
): SelectedEntity | undefined {
  if (!selection) return undefined;
  if (selection.kind === "avatar") {
    const avatar = motion.avatars.byName.get(selection.name);
    if (!avatar) return undefined;
    const name = avatar.label || avatar.name;
    return {
      name,
      foot: new Vector3().copy(avatar),
      airborne: false,
      ...avatarRenderer.measure(avatar.type),
    };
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
