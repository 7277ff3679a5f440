// Draws any number of animals of one figure in one call. The shader moves their legs and wings.

import {
  type BufferGeometry,
  type Color,
  DoubleSide,
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
} from "three";

import { withRoom } from "../model/columns";
import type { Motion } from "../model/motion";
import type { Figure } from "./figures";
import { patchedLambert } from "./patch";

/** The attributes of an instance, in order. Each is a vec4. */
const ATTRIBUTES = ["placeAndSize", "headingAndQuirk", "coatAndEffort"];
const STRIDE = ATTRIBUTES.length * 4;

const DECLARATIONS = /* glsl */ `
  attribute vec3 role;
  ${ATTRIBUTES.map((name) => `attribute vec4 ${name};`).join("\n")}
  uniform float seconds, beatsPerSecond, bounce, glide;`;

const POSE = /* glsl */ `
  float quirk = headingAndQuirk.w;
  float flight = max(-coatAndEffort.w, 0.0);
  float walk = max(coatAndEffort.w, 0.0);
  float beat = (seconds * beatsPerSecond * (0.85 + 0.3 * quirk) + quirk * 17.0) * PI2;

  transformed.z += role.y * walk * sin(beat) * max(1.0 - position.y * 3.3, 0.0);

  float reach = abs(position.x) * role.z;
  float flapping = 1.0 - glide * smoothstep(-0.7, -0.2, sin(beat / 9.0));
  float lift = (0.15 + 0.65 * flapping * sin(beat)) * (0.6 + 0.6 * reach);
  vec3 spread = vec3(position.x * cos(lift), position.y + reach * sin(lift), position.z);
  vec3 folded = vec3(sign(position.x) * min(reach, 0.15), position.y + 0.04, position.z * 0.6 - reach * 0.45);
  transformed = mix(transformed, mix(folded, spread, flight), role.z);

  transformed.y += walk * bounce * (abs(sin(beat / 2.0)) + 0.7 * sin(beat) * position.z) + 0.4 * flight;

  vec3 forward = normalize(headingAndQuirk.xyz);
  vec3 side = normalize(vec3(forward.z, 0.0, -forward.x));
  transformed = placeAndSize.xyz + mat3(side, cross(forward, side), forward) * transformed * placeAndSize.w;
  vColor.rgb *= mix(vec3(1.0), coatAndEffort.rgb * (0.85 + 0.3 * quirk), role.x);`;

export class Troop {
  readonly mesh: Mesh<InstancedBufferGeometry>;
  count = 0;
  private data = new Float32Array(STRIDE * 64);
  private buffer: InstancedInterleavedBuffer;
  private readonly seconds = { value: 0 };

  constructor(model: BufferGeometry, { beatsPerSecond, bounce, glide }: Figure) {
    const geometry = new InstancedBufferGeometry().setIndex(model.index);
    for (const [name, attribute] of Object.entries(model.attributes)) geometry.setAttribute(name, attribute);
    const uniforms = {
      seconds: this.seconds,
      beatsPerSecond: { value: beatsPerSecond },
      bounce: { value: bounce },
      glide: { value: glide },
    };
    const material = patchedLambert(
      { vertexColors: true, flatShading: true, side: DoubleSide },
      { uniforms, vertex: { declarations: DECLARATIONS, code: POSE } },
    );
    this.mesh = new Mesh(geometry, material);
    this.mesh.frustumCulled = false;
    this.buffer = this.attachBuffer();
  }

  add(motion: Motion, slot: number, y: number, size: number, coat: Color): void {
    const at = this.count++ * STRIDE;
    const data = (this.data = withRoom(this.data, at + STRIDE));
    const { positions, headings, efforts, flights, ids } = motion;
    data[at] = positions[slot * 3];
    data[at + 1] = y;
    data[at + 2] = positions[slot * 3 + 2];
    data[at + 3] = size;
    data[at + 4] = headings[slot * 3];
    data[at + 5] = headings[slot * 3 + 1];
    data[at + 6] = headings[slot * 3 + 2];
    // A fixed fraction that keeps neighbours out of step and varies their coats.
    const scattered = ids[slot] * 0.618034;
    data[at + 7] = scattered - Math.floor(scattered);
    data[at + 8] = coat.r;
    data[at + 9] = coat.g;
    data[at + 10] = coat.b;
    // Positive for walking and negative for flying.
    data[at + 11] = efforts[slot] * (1 - flights[slot]) - flights[slot];
  }

  /** Shows the animals that were added since the last call. */
  commit(seconds: number): void {
    if (this.buffer.array !== this.data) {
      // three.js fixes a geometry's capacity when it first draws it.
      this.mesh.geometry.dispose();
      this.buffer = this.attachBuffer();
    }
    this.buffer.clearUpdateRanges();
    this.buffer.addUpdateRange(0, this.count * STRIDE);
    this.buffer.needsUpdate = true;
    this.mesh.geometry.instanceCount = this.count;
    this.mesh.visible = this.count > 0;
    // A 32-bit float would make the beats jerky after some hours.
    this.seconds.value = seconds % 3600;
    this.count = 0;
  }

  private attachBuffer(): InstancedInterleavedBuffer {
    const buffer = new InstancedInterleavedBuffer(this.data, STRIDE).setUsage(DynamicDrawUsage);
    ATTRIBUTES.forEach((name, index) => {
      this.mesh.geometry.setAttribute(name, new InterleavedBufferAttribute(buffer, 4, index * 4));
    });
    return buffer;
  }
}
