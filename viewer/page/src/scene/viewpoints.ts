// Where the camera stands for each of the page's ready-made views. Everything is in the map's frame.

import { Vector3 } from "three";

import type { Motion } from "../model/motion";
import type { World } from "../model/world";
import { appeal, type Viewpoint } from "./appeal";
import { findCrowds } from "./crowds";

export const VIEW_NAMES = ["animals", "whole", "above"] as const;
export type ViewName = (typeof VIEW_NAMES)[number];

const SOUTH = new Vector3(0, 0, -1);
/** The directions from which a crowd may be watched. */
const SIDES = Array.from({ length: 8 }, (_, eighths) =>
  SOUTH.clone().applyAxisAngle(new Vector3(0, 1, 0), (eighths * Math.PI) / 4),
);

/** `spread` is the tangent of half the camera's narrower angle of view. */
export function viewpoint(name: ViewName, world: World, motion: Motion, spread: number): Viewpoint {
  const { terrain } = world;
  const middle = new Vector3(terrain.width / 2, terrain.waterLevel, terrain.depth / 2);
  const fitting = terrain.span / 2 / spread;
  if (name === "above") return lookAt(middle, SOUTH, 89.9, fitting * 1.1);
  const whole = lookAt(middle.setZ(terrain.depth * 0.42), new Vector3(-0.2, 0, -1), 38, fitting * 0.92);
  if (name === "whole") return whole;

  let best = { view: whole, score: -Infinity };
  for (const { centre, species, flying, around } of findCrowds(motion)) {
    const size = world.info.species.at(species)?.looks?.size ?? 1;
    const distance = Math.min(size * (flying ? 90 : 34), fitting);
    // Aiming over the heads of those on the ground leaves room for the sky and its birds.
    const target = flying ? centre : centre.clone().setY(centre.y + distance * 0.14);
    for (const side of SIDES) {
      const view = lookAt(target, side, flying ? 35 : 10, distance);
      const score = appeal(view, around, world, motion, spread);
      if (score > best.score) best = { view, score };
    }
  }
  return best.view;
}

function lookAt(target: Vector3, side: Vector3, degreesUp: number, distance: number): Viewpoint {
  const level = side.clone().setY(0).normalize();
  const offset = level.setY(Math.tan((degreesUp * Math.PI) / 180)).setLength(distance);
  return { target, eye: offset.add(target) };
}
