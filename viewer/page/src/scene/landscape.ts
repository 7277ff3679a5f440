// Everything that is drawn for one run, in the map's frame.

import { Group, InstancedMesh, Light, Material, Mesh, type Texture, type Vector3 } from "three";

import type { Motion } from "../model/motion";
import type { World } from "../model/world";
import { Fauna } from "./fauna";
import { Flora } from "./flora";
import { createGround } from "./ground";
import type { Lens } from "./lens";
import { measureRelief, type Relief } from "./relief";
import { Sea } from "./sea";
import { createDaylight } from "./sky";

export class Landscape {
  readonly group = new Group();
  readonly relief: Relief;
  /** How far the sea extends. */
  readonly reach: number;
  private readonly sea: Sea;
  private readonly flora: Flora;
  private readonly fauna: Fauna;

  constructor(
    readonly world: World,
    readonly motion: Motion,
    noise: Texture,
  ) {
    const { terrain } = world;
    this.relief = measureRelief(terrain);
    this.reach = Math.max(terrain.span, 100) * 24;
    this.sea = new Sea(terrain, this.relief, noise, this.reach);
    this.flora = new Flora(world);
    this.fauna = new Fauna(world);
    const [ground, daylight] = [
      createGround(terrain, this.relief, noise),
      createDaylight(terrain, this.relief),
    ];
    this.group.add(daylight, ground, this.sea.mesh, this.flora.group, this.fauna.group);
  }

  update(eye: Vector3, lens: Lens, waveSeconds: number): void {
    this.sea.update(waveSeconds);
    this.flora.update(eye);
    this.fauna.update(this.motion, lens);
  }

  /** Frees the GPU's memory, which the garbage collector does not. */
  dispose(): void {
    this.group.removeFromParent().traverse((object) => {
      if (object instanceof Light || object instanceof InstancedMesh) object.dispose();
      if (!(object instanceof Mesh)) return;
      const { geometry, material } = object as Mesh;
      geometry.dispose();
      if (material instanceof Material) material.dispose();
    });
  }
}
