// Copies of one model, at most one a tile, in chunks that can be culled one by one.

import {
  type BufferGeometry,
  Color,
  Group,
  InstancedMesh,
  type Material,
  Matrix4,
  Sphere,
  Vector3,
} from "three";

import type { Terrain } from "../../model/terrain";
import { hash } from "../noise";

const CHUNK = 48;
const FIRST_CAPACITY = 32;

export interface ScatterStyle {
  /** The least and the greatest scale. */
  sizes: [number, number];
  /** How far a copy may stand from the centre of its tile. */
  jitter: number;
  /** Each copy is tinted with a colour between these. */
  tints: [number, number];
  /** Only for what never changes, since the sun's shadows are seldom drawn. */
  castsShadow?: boolean;
  /** Multiplies the scale of a tile's copy. */
  growth?: (tile: number) => number;
}

interface Chunk {
  mesh: InstancedMesh;
  /** The tile of each instance. */
  tiles: number[];
  bounds: Sphere;
}

export class Scatter {
  readonly group = new Group();
  private readonly chunks = new Map<number, Chunk>();
  /** For each tile that has a copy, which instance of its chunk that is. */
  private readonly instances = new Map<number, number>();

  constructor(
    private readonly terrain: Terrain,
    private readonly model: BufferGeometry,
    private readonly material: Material,
    private readonly style: ScatterStyle,
  ) {}

  /** Adds a copy, or brings it up to date. */
  set(tile: number): void {
    const chunk = this.chunkOf(tile);
    const instance = this.instances.get(tile) ?? chunk.tiles.length;
    if (instance === chunk.mesh.instanceMatrix.count) this.enlarge(chunk);
    this.place(chunk, tile, instance);
    chunk.mesh.count = chunk.tiles.length;
  }

  remove(tile: number): void {
    const instance = this.instances.get(tile);
    if (instance === undefined) return;
    const chunk = this.chunkOf(tile);
    this.place(chunk, chunk.tiles[chunk.tiles.length - 1], instance);
    this.instances.delete(tile);
    chunk.tiles.pop();
    chunk.mesh.count = chunk.tiles.length;
  }

  /** Hides the chunks that lie wholly beyond `distance` from `eye`. */
  showWithin(eye: Vector3, distance: number): void {
    for (const { mesh, bounds } of this.chunks.values())
      mesh.visible = bounds.distanceToPoint(eye) < distance;
  }

  private place({ mesh, tiles, bounds }: Chunk, tile: number, instance: number): void {
    const { sizes, jitter, tints, growth } = this.style;
    const [centreX, centreZ] = this.terrain.centreOf(tile);
    const x = centreX + (hash(tile, 1) * 2 - 1) * jitter;
    const z = centreZ + (hash(tile, 2) * 2 - 1) * jitter;
    const foot = new Vector3(x, this.terrain.heightAt(x, z), z);
    const size = (sizes[0] + hash(tile, 3) * (sizes[1] - sizes[0])) * (growth?.(tile) ?? 1);
    const matrix = new Matrix4()
      .makeRotationY(hash(tile, 4) * Math.PI * 2)
      .scale(new Vector3().setScalar(size));
    mesh.setMatrixAt(instance, matrix.setPosition(foot));
    mesh.setColorAt(instance, new Color(tints[0]).lerp(new Color(tints[1]), hash(tile, 5)));
    mesh.instanceMatrix.needsUpdate = true;
    if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
    // No model reaches farther than this from its foot.
    bounds.union(new Sphere(foot, size * 3));
    tiles[instance] = tile;
    this.instances.set(tile, instance);
  }

  private chunkOf(tile: number): Chunk {
    const [x, z] = this.terrain.centreOf(tile);
    const key = this.terrain.tileAt(x - (x % CHUNK), z - (z % CHUNK));
    let chunk = this.chunks.get(key);
    if (!chunk) {
      const bounds = new Sphere();
      chunk = { mesh: this.addMesh(FIRST_CAPACITY, bounds), tiles: [], bounds };
      this.chunks.set(key, chunk);
    }
    return chunk;
  }

  private enlarge(chunk: Chunk): void {
    chunk.mesh.removeFromParent().dispose();
    chunk.mesh = this.addMesh(chunk.tiles.length * 2, chunk.bounds);
    for (const [instance, tile] of chunk.tiles.entries()) this.place(chunk, tile, instance);
  }

  private addMesh(capacity: number, bounds: Sphere): InstancedMesh {
    const mesh = new InstancedMesh(this.model, this.material, capacity);
    mesh.boundingSphere = bounds;
    mesh.castShadow = this.style.castsShadow ?? false;
    this.group.add(mesh);
    return mesh;
  }
}
