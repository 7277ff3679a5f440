// Copies of one model, drawn in one call.

import { type BufferGeometry, type Color, Group, InstancedMesh, type Material, type Matrix4 } from "three";

export class InstancedModel {
  readonly group = new Group();
  private mesh: InstancedMesh;
  private count = 0;

  constructor(
    private readonly model: BufferGeometry,
    private readonly material: Material,
    private readonly shadows: { castShadow?: boolean; receiveShadow?: boolean } = {},
  ) {
    this.mesh = this.addMesh(16);
  }

  add(matrix: Matrix4, colour: Color): void {
    const full = this.mesh;
    if (this.count === full.instanceMatrix.count) {
      this.mesh = this.addMesh(this.count * 2);
      this.mesh.instanceMatrix.array.set(full.instanceMatrix.array);
      this.mesh.setColorAt(0, colour);
      this.mesh.instanceColor?.array.set(full.instanceColor?.array ?? []);
      full.removeFromParent().dispose();
    }
    this.mesh.setMatrixAt(this.count, matrix);
    this.mesh.setColorAt(this.count++, colour);
  }

  /** Shows the copies that were added since the last call. */
  commit(): void {
    const { mesh } = this;
    mesh.count = this.count;
    mesh.visible = this.count > 0;
    mesh.instanceMatrix.needsUpdate = true;
    if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
    this.count = 0;
  }

  private addMesh(capacity: number): InstancedMesh {
    const mesh = new InstancedMesh(this.model, this.material, capacity);
    mesh.castShadow = this.shadows.castShadow ?? false;
    mesh.receiveShadow = this.shadows.receiveShadow ?? false;
    mesh.frustumCulled = false;
    mesh.visible = false;
    this.group.add(mesh);
    return mesh;
  }
}
