// Lines of a fixed width on screen. Unlike three.js's own wide lines, each has its own width and opacity.

import {
  BufferGeometry,
  Color,
  DoubleSide,
  Float32BufferAttribute,
  type InstancedBufferGeometry,
  Mesh,
  ShaderMaterial,
  Vector2,
  type Vector3Like,
} from "three";

import type { Terrain } from "../../model/terrain";
import { Batch, declareAttributes, instancesOf, type Layout } from "../batch";
import type { Projection } from "../camera/projection";

const LAYOUT: Layout = { from: 3, to: 3, rgba: 4, width: 1 };

const VERTEX = /* glsl */ `
  ${declareAttributes(LAYOUT)}
  uniform vec2 viewSize;
  varying vec4 vRgba;
  varying vec2 vEdge;
  vec4 toClip(vec3 point) {
    vec3 seen = (modelViewMatrix * vec4(point, 1.0)).xyz;
    // Coming nearer along the line of sight keeps a line on the ground from sinking into it.
    return projectionMatrix * vec4(seen * 0.985, 1.0);
  }
  void main() {
    vec4 a = toClip(from), b = toClip(to);
    // What lies behind the near plane is cut off first, since it has no place on screen.
    float aheadA = a.z + a.w, aheadB = b.z + b.w;
    vec4 cut = mix(a, b, aheadA / (aheadA - aheadB));
    if (aheadA < 0.0 && aheadB > 0.0) a = cut;
    if (aheadB < 0.0 && aheadA > 0.0) b = cut;
    vec2 along = normalize((b.xy / b.w - a.xy / a.w) * viewSize + 1e-6);
    gl_Position = position.x < 0.5 ? a : b;
    gl_Position.xy += vec2(-along.y, along.x) * position.y * (width + 1.0) / viewSize * gl_Position.w;
    vRgba = rgba;
    vEdge = vec2(position.y, 1.0) * (width + 1.0) / 2.0;
  }`;

const FRAGMENT = /* glsl */ `
  varying vec4 vRgba;
  varying vec2 vEdge;
  void main() {
    gl_FragColor = vec4(vRgba.rgb, vRgba.a * clamp(vEdge.y - abs(vEdge.x), 0.0, 1.0));
    #include <colorspace_fragment>
  }`;

/** How far over the ground a line is laid. */
const LIFT = 0.08;

export class LineBatch {
  readonly mesh: Mesh<InstancedBufferGeometry>;
  private readonly batch: Batch;
  private readonly viewSize = new Vector2();
  private readonly colour = new Color();
  private opacity = 1;
  private width = 1;
  /** Where the next line starts. */
  private readonly at = { x: 0, y: 0, z: 0 };

  constructor(private readonly terrain: Terrain) {
    const quad = new BufferGeometry().setIndex([0, 1, 2, 2, 1, 3]);
    quad.setAttribute("position", new Float32BufferAttribute([0, -1, 0, 1, -1, 0, 0, 1, 0, 1, 1, 0], 3));
    const material = new ShaderMaterial({
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      uniforms: { viewSize: { value: this.viewSize } },
      side: DoubleSide,
      transparent: true,
      depthWrite: false,
    });
    this.mesh = new Mesh(instancesOf(quad), material);
    this.mesh.renderOrder = 2;
    this.batch = new Batch(this.mesh, LAYOUT);
  }

  /** Sets the style of the lines that follow. `width` is in pixels. */
  setStyle(colour: Color, width: number, opacity = 1): this {
    this.colour.copy(colour);
    this.width = width;
    this.opacity = opacity;
    return this;
  }

  moveTo(x: number, y: number, z: number): this {
    this.at.x = x;
    this.at.y = y;
    this.at.z = z;
    return this;
  }

  lineTo(x: number, y: number, z: number): this {
    const at = this.batch.next();
    const { data } = this.batch;
    data[at] = this.at.x;
    data[at + 1] = this.at.y + LIFT;
    data[at + 2] = this.at.z;
    data[at + 3] = x;
    data[at + 4] = y + LIFT;
    data[at + 5] = z;
    this.colour.toArray(data, at + 6);
    data[at + 9] = this.opacity;
    data[at + 10] = this.width;
    return this.moveTo(x, y, z);
  }

  /** A line that follows the ground. */
  drape(fromX: number, fromZ: number, toX: number, toZ: number, maxSteps = 64): void {
    const { terrain } = this;
    const steps = terrain.flat ? 1 : Math.min(Math.ceil(Math.hypot(toX - fromX, toZ - fromZ)), maxSteps);
    this.moveTo(fromX, terrain.surfaceAt(fromX, fromZ), fromZ);
    for (let step = 1; step <= steps; step++) {
      const x = fromX + ((toX - fromX) * step) / steps;
      const z = fromZ + ((toZ - fromZ) * step) / steps;
      this.lineTo(x, terrain.surfaceAt(x, z), z);
    }
  }

  /** A horizontal circle at height `y`, which climbs over any higher ground. With -Infinity it lies on the ground. */
  circle(x: number, y: number, z: number, radius: number, sides = 48): void {
    for (let corner = 0; corner <= sides; corner++) {
      const east = x + Math.sin((corner / sides) * 2 * Math.PI) * radius;
      const north = z + Math.cos((corner / sides) * 2 * Math.PI) * radius;
      const height = Math.max(y, this.terrain.surfaceAt(east, north));
      if (corner === 0) this.moveTo(east, height, north);
      else this.lineTo(east, height, north);
    }
  }

  box(low: Vector3Like, high: Vector3Like): void {
    for (const y of [low.y, high.y]) {
      this.moveTo(low.x, y, low.z).lineTo(high.x, y, low.z).lineTo(high.x, y, high.z);
      this.lineTo(low.x, y, high.z).lineTo(low.x, y, low.z);
    }
    for (const x of [low.x, high.x])
      for (const z of [low.z, high.z]) this.moveTo(x, low.y, z).lineTo(x, high.y, z);
  }

  /** Shows the lines that were drawn since the last call. */
  commit(): void {
    this.batch.commit();
  }

  fit({ width, height }: Projection): void {
    this.viewSize.set(width, height);
  }
}
