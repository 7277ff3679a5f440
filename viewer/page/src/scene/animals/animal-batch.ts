// Draws any number of animals that share a model in one call. The shader moves their legs and wings.

import { type BufferGeometry, type Color, DoubleSide, Mesh } from "three";

import type { Motion } from "../../model/motion";
import { Batch, declareAttributes, instancesOf, type Layout, type Placement } from "../batch";
import { patchedLambert } from "../shader-patch";
import type { AnimalModel } from "./animal-models";

const LAYOUT: Layout = { placeAndSize: 4, headingAndVariation: 4, coatAndEffort: 4, bank: 1 };

const DECLARATIONS = /* glsl */ `
  attribute vec3 role;
  ${declareAttributes(LAYOUT)}
  uniform float seconds, cyclesPerSecond, bounce, glide;`;

const POSE = /* glsl */ `
  float variation = headingAndVariation.w;
  float flight = max(-coatAndEffort.w, 0.0);
  float walk = max(coatAndEffort.w, 0.0);
  float phase = (seconds * cyclesPerSecond * (0.85 + 0.3 * variation) + variation * 17.0) * PI2;

  transformed.z += role.y * walk * sin(phase) * max(1.0 - position.y * 3.3, 0.0);

  float reach = abs(position.x) * role.z;
  float flapping = 1.0 - glide * smoothstep(-0.7, -0.2, sin(phase / 9.0));
  float lift = (0.15 + 0.65 * flapping * sin(phase)) * (0.6 + 0.6 * reach);
  vec3 spread = vec3(position.x * cos(lift), position.y + reach * sin(lift), position.z);
  vec3 folded = vec3(sign(position.x) * min(reach, 0.15), position.y + 0.04, position.z * 0.6 - reach * 0.45);
  transformed = mix(transformed, mix(folded, spread, flight), role.z);

  transformed.y += walk * bounce * (abs(sin(phase / 2.0)) + 0.7 * sin(phase) * position.z);

  float roll = clamp(bank * 5.0, -1.0, 1.0) * flight;
  transformed.xy = mat2(cos(roll), -sin(roll), sin(roll), cos(roll)) * transformed.xy + vec2(0.0, 0.2 * flight);

  vec3 forward = normalize(headingAndVariation.xyz);
  vec3 side = normalize(vec3(forward.z, 0.0, -forward.x));
  transformed = placeAndSize.xyz + mat3(side, cross(forward, side), forward) * transformed * placeAndSize.w;
  vColor.rgb *= mix(vec3(1.0), coatAndEffort.rgb * (0.92 + 0.16 * variation), role.x);`;

export class AnimalBatch {
  readonly mesh: Mesh;
  private readonly batch: Batch;
  private readonly seconds = { value: 0 };

  constructor(model: BufferGeometry, { cyclesPerSecond, bounce, glide }: AnimalModel) {
    const uniforms = {
      seconds: this.seconds,
      cyclesPerSecond: { value: cyclesPerSecond },
      bounce: { value: bounce },
      glide: { value: glide },
    };
    const material = patchedLambert(
      { vertexColors: true, flatShading: true, side: DoubleSide },
      { uniforms, vertex: { declarations: DECLARATIONS, code: POSE } },
    );
    this.mesh = new Mesh(instancesOf(model), material);
    this.batch = new Batch(this.mesh, LAYOUT);
  }

  get count(): number {
    return this.batch.count;
  }

  add(motion: Motion, slot: number, { x, y, z, size }: Placement, coat: Color): void {
    const at = this.batch.next();
    const { data } = this.batch;
    const { headings, walkWeights, flightWeights, ids } = motion;
    data[at] = x;
    data[at + 1] = y;
    data[at + 2] = z;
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
    data[at + 11] = walkWeights[slot] * (1 - flightWeights[slot]) - flightWeights[slot];
    data[at + 12] = motion.banks[slot];
  }

  /** Shows the animals that were added since the last call. */
  commit(seconds: number): void {
    this.batch.commit();
    // A 32-bit float would make the animation jerky after some hours.
    this.seconds.value = seconds % 3600;
  }
}
