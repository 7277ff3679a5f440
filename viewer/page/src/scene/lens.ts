// Tells whether a point of the map is in view, and how large things look there.

import { Matrix4, type PerspectiveCamera } from "three";

export class Lens {
  private readonly toClip: number[];
  private readonly zoomX: number;
  private readonly zoomY: number;

  constructor(
    camera: PerspectiveCamera,
    mapToScene: Matrix4,
    private readonly viewHeightPixels: number,
  ) {
    const { projectionMatrix, matrixWorldInverse } = camera;
    this.toClip = new Matrix4()
      .multiplyMatrices(projectionMatrix, matrixWorldInverse)
      .multiply(mapToScene).elements;
    this.zoomX = projectionMatrix.elements[0];
    this.zoomY = projectionMatrix.elements[5];
  }

  /** Zero if nothing within `radius` of the point is in view. */
  pixelsPerTile(x: number, y: number, z: number, radius: number): number {
    const m = this.toClip;
    const depth = m[3] * x + m[7] * y + m[11] * z + m[15];
    const across = m[0] * x + m[4] * y + m[8] * z + m[12];
    const up = m[1] * x + m[5] * y + m[9] * z + m[13];
    const inView =
      depth > 0 &&
      Math.abs(across) < depth + radius * this.zoomX &&
      Math.abs(up) < depth + radius * this.zoomY;
    return inView ? (this.zoomY * this.viewHeightPixels) / 2 / depth : 0;
  }
}
