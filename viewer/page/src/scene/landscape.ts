// Everything that is drawn for one run but the overlays, in the map's frame.

import { Group, InstancedMesh, Light, Material, Mesh, Points, type Texture } from "three";

import type { Motion } from "../model/motion";
import type { World } from "../model/world";
import type { Scheme } from "./animals/colouring";
import { Fauna } from "./animals/fauna";
import { Fleet } from "./built/fleet";
import { Props } from "./built/props";
import type { Lens } from "./camera/lens";
import { Sightline } from "./camera/sightline";
import { Flora } from "./land/flora";
import { createGround } from "./land/ground";
import { Lighting } from "./land/lighting";
import { measureRelief } from "./land/relief";
import { Sea } from "./land/sea";
import { createSky } from "./land/sky";
import { Stain } from "./land/stain";

export class Landscape {
  readonly group = new Group();
  /** How far the sea or the plain extends. */
  readonly reach: number;
  readonly stain = new Stain();
  readonly sightline = new Sightline();
  readonly lighting: Lighting;
  readonly props: Props;
  readonly fleet: Fleet;
  private readonly sea: Sea | undefined;
  private readonly flora: Flora;
  private readonly fauna: Fauna;

  /** `redraw` is called when a model has loaded. */
  constructor(
    readonly world: World,
    readonly motion: Motion,
    noise: Texture,
    redraw: () => void,
  ) {
    const { terrain } = world;
    const relief = measureRelief(terrain);
    this.reach = Math.max(world.span, 300) * 24;
    this.lighting = new Lighting(world, relief);
    const { daylight, towardsSun } = this.lighting;
    this.sea = terrain.flat ? undefined : new Sea(terrain, relief, noise, this.stain, this.reach, daylight);
    this.flora = new Flora(world, this.stain, this.sightline);
    this.fauna = new Fauna(world, daylight);
    this.props = new Props(world, daylight, this.sightline);
    this.fleet = new Fleet(terrain, towardsSun, redraw);
    this.group.add(createSky(noise, daylight), createGround(terrain, relief, noise, this.stain, this.reach));
    for (const { group } of [this.lighting, this.flora, this.fauna, this.props, this.fleet])
      this.group.add(group);
    if (this.sea) this.group.add(this.sea.mesh);
    void this.props.load().then(redraw);
  }

  update(lens: Lens, scheme: Scheme, waveSeconds: number): void {
    this.sea?.update(waveSeconds);
    this.flora.update(lens.eye);
    // Enlarged animals would hide a heat map.
    this.fauna.update(this.motion, lens, scheme, !this.stain.hasPicture);
    this.fleet.update(this.motion.avatars.byName.values(), lens);
    this.lighting.keepUpWith(lens.target);
    if (this.props.update(lens)) this.lighting.redrawShadows();
  }

  /** Frees the GPU's memory, which the garbage collector does not. */
  dispose(): void {
    this.stain.clear();
    this.group.removeFromParent().traverse((object) => {
      if (object instanceof Light || object instanceof InstancedMesh) object.dispose();
      if (!(object instanceof Mesh || object instanceof Points)) return;
      const { geometry, material } = object as Mesh;
      geometry.dispose();
      if (material instanceof Material) material.dispose();
    });
  }
}
