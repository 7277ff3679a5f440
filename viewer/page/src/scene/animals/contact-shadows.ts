// A soft patch under each nearby animal. It ties the animal to the ground at a fraction of a real shadow's cost.

import { CircleGeometry, Mesh, ShaderMaterial } from "three";

import type { Terrain } from "../../model/terrain";
import { Batch, declareAttributes, instancesOf, type Layout, type Placement } from "../batch";

const MAX_SHADOWS = 4000;
const LAYOUT: Layout = { placeAndRadius: 4, slope: 2 };

const VERTEX = /* glsl */ `
  ${declareAttributes(LAYOUT)}
  varying float vReach;
  void main() {
    vReach = length(position);
    vec2 offset = position.xz * placeAndRadius.w;
    vec3 place = placeAndRadius.xyz + vec3(offset.x, dot(offset, slope) + 0.04, offset.y);
    gl_Position = projectionMatrix * modelViewMatrix * vec4(place, 1.0);
  }`;

const FRAGMENT = /* glsl */ `
  varying float vReach;
  void main() {
    gl_FragColor = vec4(0.0, 0.04, 0.08, 0.42 * (1.0 - smoothstep(0.3, 1.0, vReach)));
  }`;

export class ContactShadows {
  readonly mesh = new Mesh(
    instancesOf(new CircleGeometry(1, 8).rotateX(-Math.PI / 2)),
    new ShaderMaterial({
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      transparent: true,
      depthWrite: false,
    }),
  );
  private readonly batch = new Batch(this.mesh, LAYOUT);

  constructor(private readonly terrain: Terrain) {}

  /** Adds the shadow of an animal of that size, at that point on the ground. */
  add({ x, y, z, size }: Placement): void {
    const { batch, terrain } = this;
    if (batch.count === MAX_SHADOWS) return;
    const at = batch.next();
    const { data } = batch;
    data[at] = x;
    data[at + 1] = y;
    data[at + 2] = z;
    data[at + 3] = size * 0.6;
    data[at + 4] = terrain.stepped ? 0 : terrain.heightAt(x + 0.5, z) - terrain.heightAt(x - 0.5, z);
    data[at + 5] = terrain.stepped ? 0 : terrain.heightAt(x, z + 0.5) - terrain.heightAt(x, z - 0.5);
  }

  /** Shows the shadows that were added since the last call. */
  commit(): void {
    this.batch.commit();
  }
}
