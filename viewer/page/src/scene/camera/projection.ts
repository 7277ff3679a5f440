// Projects the map onto the screen for one render: what is in view, where, and how large.

import { Matrix4, Plane, Ray, Vector2, Vector3, Vector4 } from "three";

import { targetOf } from "./pose";
import { MAP_TO_SCENE, type SmoothCamera } from "./smooth-camera";

export class Projection {
  /** `eye` and `target` are in the map's frame. */
  readonly eye: Vector3;
  readonly target: Vector3;
  private readonly toClip: Matrix4;
  private readonly zoomX: number;
  private readonly zoomY: number;

  /** `width` and `height` are in CSS pixels, as all lengths on screen are. */
  constructor(
    { camera, eye, shown }: SmoothCamera,
    readonly width: number,
    readonly height: number,
    readonly pixelRatio = 1,
  ) {
    const { projectionMatrix, matrixWorldInverse } = camera;
    this.eye = eye;
    this.target = targetOf(shown);
    this.toClip = new Matrix4().multiplyMatrices(projectionMatrix, matrixWorldInverse).multiply(MAP_TO_SCENE);
    this.zoomX = projectionMatrix.elements[0];
    this.zoomY = projectionMatrix.elements[5];
  }

  /** Zero if nothing within `radius` of the point is in view. */
  pixelsPerTile(x: number, y: number, z: number, radius: number): number {
    const m = this.toClip.elements;
    const depth = m[3] * x + m[7] * y + m[11] * z + m[15];
    const across = m[0] * x + m[4] * y + m[8] * z + m[12];
    const up = m[1] * x + m[5] * y + m[9] * z + m[13];
    const inView =
      depth > 0 &&
      Math.abs(across) < depth + radius * this.zoomX &&
      Math.abs(up) < depth + radius * this.zoomY;
    return inView ? (this.zoomY * this.height) / 2 / depth : 0;
  }

  /** Where a point that is in view appears, from the top left. */
  project(point: Vector3, into = new Vector2()): Vector2 {
    const m = this.toClip.elements;
    const { x, y, z } = point;
    const depth = m[3] * x + m[7] * y + m[11] * z + m[15];
    const across = (m[0] * x + m[4] * y + m[8] * z + m[12]) / depth;
    const up = (m[1] * x + m[5] * y + m[9] * z + m[13]) / depth;
    return into.set(((1 + across) * this.width) / 2, ((1 - up) * this.height) / 2);
  }

  rayThrough({ x, y }: Vector2): Ray {
    const toMap = this.toClip.clone().invert();
    const [near, far] = [-1, 1].map((depth) =>
      new Vector3((x / this.width) * 2 - 1, 1 - (y / this.height) * 2, depth).applyMatrix4(toMap),
    );
    return new Ray(near, far.sub(near).normalize());
  }

  /** The four sides of a view `widening` times as wide, facing inwards, and the far end of this one. */
  planes(widening: number): Plane[] {
    const rows = this.toClip.clone().transpose().elements;
    const row = (index: number) => new Vector4().fromArray(rows, index * 4);
    const sides = [0, 1].flatMap((axis) =>
      [1, -1].map((sign) => row(3).addScaledVector(row(axis), sign / widening)),
    );
    return [...sides, row(3).sub(row(2))].map(({ x, y, z, w }) =>
      new Plane().setComponents(x, y, z, w).normalize(),
    );
  }
}
