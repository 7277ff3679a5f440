// Where each avatar is drawn between two frames.

import type { Avatar } from "./avatars";
import type { World } from "./world";

/** An avatar as it is drawn, measured from the map's corner. It moves towards `goal`. */
export interface PosedAvatar extends Avatar {
  goal: Avatar;
}

/** The shortest turn between two headings, from -180 up to 180 degrees. */
export function turnBetween(from: number, to: number): number {
  return ((((to - from) % 360) + 540) % 360) - 180;
}

export class AvatarMotion {
  byName = new Map<string, PosedAvatar>();

  retarget({ avatars, info }: World, isSeek: boolean): void {
    const before = this.byName;
    this.byName = new Map();
    for (const avatar of avatars) {
      const goal = { ...avatar, x: avatar.x - info.originX, z: avatar.z - info.originZ };
      const { x, y, z, heading } = isSeek ? goal : (before.get(avatar.name) ?? goal);
      this.byName.set(avatar.name, { ...goal, x, y, z, heading, goal });
    }
  }

  advance(progress: number): void {
    for (const posed of this.byName.values()) {
      const { goal } = posed;
      posed.x += (goal.x - posed.x) * progress;
      posed.y += (goal.y - posed.y) * progress;
      posed.z += (goal.z - posed.z) * progress;
      posed.heading += turnBetween(posed.heading, goal.heading) * progress;
    }
  }
}
