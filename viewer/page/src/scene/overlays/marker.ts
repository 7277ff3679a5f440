// Marks the selection, and shows how far it sees and where it is going.

import { Color, Vector3 } from "three";

import type { InspectResponse } from "../../../generated/ecotone/v1/inspect_pb";
import { findSubject, type Subject } from "../subject";
import type { Drawing } from "./drawing";

const GOLD = new Color(0xffd84a);
const WHITE = new Color(0xffffff);
const RED = new Color(0xff3b3b);
const OUTLINE = new Color(0x14202a);
/** The least radius of the ring. */
const RING_PIXELS = 9;

export function drawMarker(drawing: Drawing, subject: Subject, inspected: InspectResponse | undefined): void {
  const { lens, labels, strokes, world } = drawing;
  const { name, foot, height, airborne } = subject;
  const { x, y, z } = foot;
  labels.add(lens, "selected", name, x, y + height * 1.1, z);
  if (airborne) strokes.pen(WHITE, 1, 0.5).moveTo(x, y, z).lineTo(x, world.terrain.surfaceAt(x, z), z);
  if (inspected) drawIntent(drawing, subject, inspected);
  drawRing(drawing, subject, GOLD);
}

function drawRing(
  { lens, strokes }: Drawing,
  { foot: { x, y, z }, size, airborne }: Subject,
  colour: Color,
): void {
  const radius = Math.max(size * 0.75, RING_PIXELS / (lens.pixelsPerTile(x, y, z, size) || Infinity));
  strokes.pen(OUTLINE, 5, 0.35).circle(x, airborne ? y : -Infinity, z, radius, 32);
  strokes.pen(colour, 2.5).circle(x, airborne ? y : -Infinity, z, radius, 32);
}

function drawIntent(
  drawing: Drawing,
  { foot, airborne }: Subject,
  { vision, route, target }: InspectResponse,
): void {
  const { strokes, world } = drawing;
  const { terrain, info } = world;
  strokes.pen(WHITE, 2, 0.85).circle(foot.x, airborne ? foot.y : -Infinity, foot.z, vision, 128);

  const corners = route.map(({ x, y, z }) => new Vector3(x - info.originX, y, z - info.originZ));
  const quarry = target ? findSubject({ kind: "animal", id: Number(target) }, drawing) : undefined;
  // The server's route is a moment old, so end it where the target is drawn now.
  if (quarry) corners.splice(-1, 1, quarry.foot);
  strokes.pen(GOLD, 2.5, 0.9);
  let from = foot;
  for (const to of corners) {
    const y = Math.max(to.y, terrain.surfaceAt(to.x, to.z));
    if (airborne) strokes.moveTo(from.x, from.y, from.z).lineTo(to.x, y, to.z);
    else strokes.drape(from.x, from.z, to.x, to.z);
    from = new Vector3(to.x, y, to.z);
  }
  if (quarry) drawRing(drawing, quarry, RED);
  else if (corners.length > 0) strokes.circle(from.x, airborne ? from.y : -Infinity, from.z, 0.3, 16);
}
