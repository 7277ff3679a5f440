// The names of the avatars, and of the objects that have one of their own.

import { Vector3 } from "three";

import type { Props } from "../built/props";
import type { Drawing } from "./drawing";

/** An object's name is shown only where a tile is longer than this on screen. */
const LEAST_PIXELS = 10;

/** Where two names would overlap, the nearer avatar's is shown. */
export function drawNames({ world, motion, fleet, lens, labels }: Drawing, props: Props): void {
  const avatars = [...motion.avatars.byName.values()];
  avatars.sort((a, b) => lens.eye.distanceToSquared(a) - lens.eye.distanceToSquared(b));
  for (const { name, label, type, x, y, z } of avatars)
    labels.add(lens, "avatar", label || name, x, y + fleet.measure(type).height * 1.1, z);

  const { details, positions } = world.objects;
  const foot = new Vector3();
  for (const [object, { name }] of details) {
    const { x, y, z } = foot.fromArray(positions, object * 3);
    if (name !== "" && lens.pixelsPerTile(x, y, z, 0) > LEAST_PIXELS)
      labels.add(lens, "object", name, x, y + props.heightOf(object) + 0.5, z);
  }
}
