// The avatars as the server last described them.

import type { AvatarFace } from "../../generated/ecotone/v1/viewer_pb";
import type { FramePart } from "../stream/decode";
import { forEachInGaps } from "./columns";

export interface Avatar extends Pick<AvatarFace, "name" | "label" | "type" | "colour" | "text"> {
  /** In the world's own coordinates. */
  x: number;
  y: number;
  z: number;
  /** From 0 up to 360 degrees: 0 is north, and 90 east. */
  heading: number;
}

export class Avatars {
  private readonly byNumber = new Map<number, Avatar>();

  constructor(private readonly positionUnit: number) {}

  [Symbol.iterator](): Iterator<Avatar> {
    return this.byNumber.values();
  }

  get count(): number {
    return this.byNumber.size;
  }

  find(name: string): Avatar | undefined {
    return [...this].find((avatar) => avatar.name === name);
  }

  apply({ keyframe, avatars: changes }: FramePart): void {
    const { byNumber, positionUnit } = this;
    if (keyframe) byNumber.clear();
    if (!changes) return;
    const { removedGaps, faces, moves, turns } = changes;
    forEachInGaps(removedGaps, (number) => byNumber.delete(number));
    for (const { number, name, label, type, colour, text } of faces) {
      const before = byNumber.get(Number(number)) ?? { x: 0, y: 0, z: 0, heading: 0 };
      byNumber.set(Number(number), { ...before, name, label, type, colour, text });
    }
    if (!moves) return;
    // Counting in whole units keeps rounding from adding up.
    const add = (place: number, units: number) => (Math.round(place / positionUnit) + units) * positionUnit;
    forEachInGaps(moves.idGaps, (number, row) => {
      const avatar = byNumber.get(number);
      if (!avatar) throw new Error(`avatar ${number} never arrived`);
      avatar.x = add(avatar.x, moves.dx[row]);
      avatar.y = add(avatar.y, moves.dy[row]);
      avatar.z = add(avatar.z, moves.dz[row]);
      avatar.heading = (((avatar.heading + turns[row]) % 360) + 360) % 360;
    });
  }
}
