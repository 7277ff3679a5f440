// The lowest level of detail: a round dot for each of very many distant things.

import {
  BufferGeometry,
  type Color,
  Points,
  ShaderMaterial,
  Sphere,
  UniformsLib,
  UniformsUtils,
} from "three";

import { Batch, type Placement } from "./batch";
import type { Projection } from "./camera/projection";

const VERTEX = /* glsl */ `
  #include <fog_pars_vertex>
  attribute float size;
  attribute vec3 tint;
  uniform float halfHeight;
  uniform vec3 light;
  varying vec3 vTint;
  varying float vPixels;
  void main() {
    vec4 mvPosition = modelViewMatrix * vec4(position, 1.0);
    gl_Position = projectionMatrix * mvPosition;
    vPixels = size * projectionMatrix[1][1] * halfHeight / gl_Position.w;
    // The extra pixel holds a soft rim, which keeps a moving dot from twinkling.
    gl_PointSize = vPixels + 1.0;
    vTint = tint * light;
    #include <fog_vertex>
  }`;

const FRAGMENT = /* glsl */ `
  #include <fog_pars_fragment>
  varying vec3 vTint;
  varying float vPixels;
  void main() {
    float cover = min((0.5 - length(gl_PointCoord - 0.5)) * (vPixels + 1.0), 1.0);
    if (cover < 0.05) discard;
    gl_FragColor = vec4(vTint, cover);
    #include <colorspace_fragment>
    #include <fog_fragment>
  }`;

export class Dots {
  readonly points: Points;
  private readonly batch: Batch;
  private readonly halfHeight = { value: 1 };

  /** `light` multiplies every colour. */
  constructor(light: Color) {
    const uniforms = {
      ...UniformsUtils.clone(UniformsLib.fog),
      halfHeight: this.halfHeight,
      light: { value: light },
    };
    const material = new ShaderMaterial({
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      uniforms,
      fog: true,
      transparent: true,
      depthWrite: false,
    });
    const geometry = new BufferGeometry();
    // Without a sphere, three.js would measure every dot in order to sort this among the other objects.
    geometry.boundingSphere = new Sphere();
    this.points = new Points(geometry, material);
    this.batch = new Batch(this.points, { position: 3, size: 1, tint: 3 });
  }

  /** `size` is the dot's diameter in tiles. */
  add({ x, y, z, size }: Placement, { r, g, b }: Color): void {
    const at = this.batch.next();
    const { data } = this.batch;
    data[at] = x;
    data[at + 1] = y;
    data[at + 2] = z;
    data[at + 3] = size;
    data[at + 4] = r;
    data[at + 5] = g;
    data[at + 6] = b;
  }

  commit(): void {
    this.batch.commit();
  }

  fit({ height, pixelRatio }: Projection): void {
    this.halfHeight.value = (height * pixelRatio) / 2;
  }
}
