// A soft patch under each nearby animal. It ties the animal to the ground at a fraction of a real shadow's cost.

import { CircleGeometry, Float32BufferAttribute, InstancedMesh, Matrix4, MeshBasicMaterial } from "three";

import type { Terrain } from "../model/terrain";

const MOST_SHADOWS = 4000;
const SIDES = 8;

export class ContactShadows {
  readonly mesh: InstancedMesh;
  private count = 0;
  private readonly matrix = new Matrix4();

  constructor(private readonly terrain: Terrain) {
    const disc = new CircleGeometry(1, SIDES).rotateX(-Math.PI / 2);
    const colours = Array.from({ length: SIDES + 2 }, (_, vertex) => [0, 0.01, 0.02, vertex === 0 ? 0.6 : 0]);
    disc.setAttribute("color", new Float32BufferAttribute(colours.flat(), 4));
    const material = new MeshBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false });
    this.mesh = new InstancedMesh(disc, material, MOST_SHADOWS);
    this.mesh.frustumCulled = false;
  }

  add(x: number, ground: number, z: number, radius: number): void {
    if (this.count === MOST_SHADOWS) return;
    const [east, north] = this.terrain.slopeAt(x, z);
    const { elements } = this.matrix.makeScale(radius, 1, radius).setPosition(x, ground + 0.04, z);
    // Shearing lays the disc on the slope.
    elements[1] = east * radius;
    elements[9] = north * radius;
    this.mesh.setMatrixAt(this.count++, this.matrix);
  }

  /** Shows the shadows that were added since the last call. */
  commit(): void {
    this.mesh.count = this.count;
    this.mesh.instanceMatrix.needsUpdate = true;
    this.count = 0;
  }
}
