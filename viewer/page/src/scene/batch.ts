// A GPU buffer that is refilled for each render, and allocates only when it must grow.

import {
  type BufferGeometry,
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  type Mesh,
  type Points,
} from "three";

import { withCapacity } from "../model/columns";

/** The attributes of an entry in order, each with its number of floats. */
export type Layout = Record<string, 1 | 2 | 3 | 4>;

/** A position and a size. Reusing one of these allocates nothing, whereas numbers passed separately can be boxed. */
export class Placement {
  x = NaN;
  y = NaN;
  z = NaN;
  size = NaN;
}

/** The GLSL that declares a layout's attributes. */
export function declareAttributes(layout: Layout): string {
  const lines = Object.entries(layout).map(
    ([name, size]) => `attribute ${size === 1 ? "float" : `vec${size}`} ${name};`,
  );
  return lines.join("\n");
}

/** The entries are the instances of an instanced geometry, or else the vertices. */
export class Batch {
  count = 0;
  data: Float32Array;
  private readonly stride: number;
  private buffer: InterleavedBuffer;

  constructor(
    private readonly object: Mesh | Points,
    private readonly layout: Layout,
  ) {
    this.stride = Object.values<number>(layout).reduce((sum, size) => sum + size);
    this.data = new Float32Array(this.stride * 64);
    this.buffer = this.attachBuffer(object.geometry);
    object.frustumCulled = false;
    object.visible = false;
  }

  /** Adds an entry, and returns where in `data` to write it. Read `data` afterwards, since it may be replaced. */
  next(): number {
    const at = this.count++ * this.stride;
    if (at === this.data.length) this.data = withCapacity(this.data, at + this.stride);
    return at;
  }

  /** Shows the entries that were added since the last call. */
  commit(): void {
    const { geometry } = this.object;
    if (this.buffer.array !== this.data) {
      // three.js fixes a geometry's capacity when it first draws it.
      geometry.dispose();
      this.buffer = this.attachBuffer(geometry);
    }
    this.buffer.clearUpdateRanges();
    this.buffer.addUpdateRange(0, this.count * this.stride);
    this.buffer.needsUpdate = true;
    if (geometry instanceof InstancedBufferGeometry) geometry.instanceCount = this.count;
    else geometry.setDrawRange(0, this.count);
    this.object.visible = this.count > 0;
    this.count = 0;
  }

  private attachBuffer(geometry: BufferGeometry): InterleavedBuffer {
    const Buffer =
      geometry instanceof InstancedBufferGeometry ? InstancedInterleavedBuffer : InterleavedBuffer;
    const buffer = new Buffer(this.data, this.stride).setUsage(DynamicDrawUsage);
    let offset = 0;
    for (const [name, size] of Object.entries(this.layout)) {
      geometry.setAttribute(name, new InterleavedBufferAttribute(buffer, size, offset));
      offset += size;
    }
    return buffer;
  }
}

/** A geometry that repeats `model` for each entry of a batch. */
export function instancesOf(model: BufferGeometry): InstancedBufferGeometry {
  const geometry = new InstancedBufferGeometry().setIndex(model.index);
  for (const [name, attribute] of Object.entries(model.attributes)) geometry.setAttribute(name, attribute);
  return geometry;
}
