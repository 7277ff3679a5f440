// The names of the avatars, and of the objects that have one of their own.

import { Vector3 } from "three";

import type { ObjectRenderer } from "../objects/object-renderer";
import type { DrawContext } from "./draw-context";

/** An object's name is shown only where a tile is longer than this on screen. */
const MIN_PIXELS = 10;

/** Where two names would overlap, the nearer avatar's is shown. */
export function drawNames(
  { world, motion, avatarRenderer, projection, labels }: DrawContext,
  objectRenderer: ObjectRenderer,
): void {
  const avatars = [...motion.avatars.byName.values()];
  avatars.sort((a, b) => projection.eye.distanceToSquared(a) - projection.eye.distanceToSquared(b));
  for (const { name, label, type, x, y, z } of avatars)
    labels.add(projection, "avatar", label || name, x, y + avatarRenderer.measure(type).height * 1.1, z);

  const { details, positions } = world.objects;
  const foot = new Vector3();
  for (const [object, { name }] of details) {
    const { x, y, z } = foot.fromArray(positions, object * 3);
    if (name !== "" && projection.pixelsPerTile(x, y, z, 0) > MIN_PIXELS)
      labels.add(projection, "object", name, x, y + objectRenderer.heightOf(object) + 0.5, z);
  }
}
