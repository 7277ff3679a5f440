// Marks the selection, and shows how far it sees and where it is going.

import { Color, Vector3 } from "three";

import type { InspectResponse } from "../../../generated/ecotone/v1/inspect_pb";
import { locateSelection, type SelectedEntity } from "../selection";
import type { DrawContext } from "./draw-context";

const GOLD = new Color(0xffd84a);
const WHITE = new Color(0xffffff);
const RED = new Color(0xff3b3b);
const OUTLINE = new Color(0x14202a);
/** The least radius of the ring. */
const RING_PIXELS = 9;

export function drawMarker(
  context: DrawContext,
  selected: SelectedEntity,
  inspected: InspectResponse | undefined,
): void {
  const { projection, labels, lines, world } = context;
  const { name, foot, height, airborne } = selected;
  const { x, y, z } = foot;
  labels.add(projection, "selected", name, x, y + height * 1.1, z);
  if (airborne) lines.setStyle(WHITE, 1, 0.5).moveTo(x, y, z).lineTo(x, world.terrain.surfaceAt(x, z), z);
  if (inspected) drawVisionAndRoute(context, selected, inspected);
  drawRing(context, selected, GOLD);
}

function drawRing(
  { projection, lines }: DrawContext,
  { foot: { x, y, z }, size, airborne }: SelectedEntity,
  colour: Color,
): void {
  const radius = Math.max(size * 0.75, RING_PIXELS / (projection.pixelsPerTile(x, y, z, size) || Infinity));
  lines.setStyle(OUTLINE, 5, 0.35).circle(x, airborne ? y : -Infinity, z, radius, 32);
  lines.setStyle(colour, 2.5).circle(x, airborne ? y : -Infinity, z, radius, 32);
}

function drawVisionAndRoute(
  context: DrawContext,
  { foot, airborne }: SelectedEntity,
  { vision, route, target }: InspectResponse,
): void {
  const { lines, world } = context;
  const { terrain, info } = world;
  lines.setStyle(WHITE, 2, 0.85).circle(foot.x, airborne ? foot.y : -Infinity, foot.z, vision, 128);

  const corners = route.map(({ x, y, z }) => new Vector3(x - info.originX, y, z - info.originZ));
  const targetEntity = target ? locateSelection({ kind: "animal", id: Number(target) }, context) : undefined;
  // The server's route is a moment old, so end it where the target is drawn now.
  if (targetEntity) corners.splice(-1, 1, targetEntity.foot);
  lines.setStyle(GOLD, 2.5, 0.9);
  let from = foot;
  for (const to of corners) {
    const y = Math.max(to.y, terrain.surfaceAt(to.x, to.z));
    if (airborne) lines.moveTo(from.x, from.y, from.z).lineTo(to.x, y, to.z);
    else lines.drape(from.x, from.z, to.x, to.z);
    from = new Vector3(to.x, y, to.z);
  }
  if (targetEntity) drawRing(context, targetEntity, RED);
  else if (corners.length > 0) lines.circle(from.x, airborne ? from.y : -Infinity, from.z, 0.3, 16);
}
