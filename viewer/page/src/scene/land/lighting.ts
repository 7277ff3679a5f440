// The map's lights, or else the sun, and the shadows of what never moves.

import { Color, DirectionalLight, Group, HemisphereLight, Vector3 } from "three";

import { clamp } from "../../clamp";
import type { World } from "../../model/world";
import { toEuler } from "../shapes";
import type { HeightRange } from "./height-range";

/** From the south-west. */
const SUN = { rotation: { x: 41, y: 56, z: 0 }, colour: 0xfff0d6, intensity: 2 };
/** Makes FIVE's usual sun, of intensity 2, show things in about their own colours. */
const EXPOSURE = 1.3;
/** What is left of the daylight on the darkest night. */
const NIGHT = [0.03, 0.04, 0.09];
/** The sine of the lowest light that casts shadows. */
const MIN_SUN_SINE = 0.15;
/** The width of the shadow map. */
const TEXELS = { max: 4096, perTile: 20 };
/** On a larger map the shadows cover a patch of this radius, which keeps up with the camera. */
const MAX_SHADOW_RADIUS = 330;

export class Lighting {
  readonly group = new Group();
  /** White by day, and darker or tinted under other lights. */
  readonly daylight = new Color(0x000000);
  /** The direction of the light that casts shadows, if one does. */
  readonly towardsSun: Vector3 | undefined;
  private readonly sun: DirectionalLight | undefined;
  private readonly mapRadius: number;

  constructor(
    { scene: { lights }, terrain: { width, depth }, span }: World,
    { lowest, highest }: HeightRange,
  ) {
    const lamps = (lights.length > 0 ? lights : [SUN]).map(({ rotation, colour, intensity }) => {
      const lamp = new DirectionalLight(colour, clamp(intensity || 0, 0, 100) * EXPOSURE);
      lamp.position.set(0, 0, -1).applyEuler(toEuler(rotation));
      const risen = clamp(0.4 + lamp.position.y * 3);
      this.daylight.add(lamp.color.clone().multiplyScalar(lamp.intensity * risen * 0.6));
      this.group.add(lamp, lamp.target);
      return lamp;
    });
    this.daylight.fromArray([...this.daylight].map((part, at) => clamp(part, NIGHT[at], 1)));
    // Light from all round is paler than a low sun.
    const ambient = this.daylight.clone().lerp(new Color().setScalar(Math.max(...this.daylight)), 0.5);
    const [above, below] = [0xd6e8ff, 0xb5ab8a].map((hex) => new Color(hex).multiply(ambient));
    this.group.add(new HemisphereLight(above, below, 1.55));

    this.mapRadius = Math.hypot(span, span, highest - lowest) / 2 + 10;
    this.sun = lamps
      .sort((a, b) => b.intensity - a.intensity)
      .find(({ position }) => position.y > MIN_SUN_SINE);
    this.towardsSun = this.sun?.position.clone();
    if (!this.sun) return;
    const radius = Math.min(this.mapRadius, MAX_SHADOW_RADIUS);
    const { shadow } = this.sun;
    this.sun.castShadow = true;
    const texels = Math.min(Math.ceil(radius * 2 * TEXELS.perTile), TEXELS.max);
    shadow.mapSize.setScalar(texels);
    shadow.normalBias = (radius * 2) / texels;
    shadow.radius = 1.5;
    shadow.autoUpdate = false;
    Object.assign(shadow.camera, {
      left: -radius,
      right: radius,
      bottom: -radius,
      top: radius,
      near: -radius,
      far: radius,
    });
    this.centreShadows(new Vector3(width / 2, (lowest + highest) / 2, depth / 2));
  }

  follow(point: Vector3): void {
    if (!this.sun || this.mapRadius <= MAX_SHADOW_RADIUS) return;
    if (point.distanceTo(this.sun.target.position) > MAX_SHADOW_RADIUS / 3) this.centreShadows(point);
  }

  /** The shadow map is otherwise reused from render to render. */
  redrawShadows(): void {
    if (this.sun) this.sun.shadow.needsUpdate = true;
  }

  private centreShadows(point: Vector3): void {
    if (!this.sun || !this.towardsSun) return;
    this.sun.target.position.copy(point);
    this.sun.position.addVectors(point, this.towardsSun);
    this.redrawShadows();
  }
}
