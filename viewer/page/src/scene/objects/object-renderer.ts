// Draws the objects of a FIVE map. The nearest have their full models, the next simplified ones, and the rest are dots.

import { Color, DoubleSide, Group, IcosahedronGeometry, type Material, Matrix4, Vector3 } from "three";

import type { Prefab } from "../../../generated/ecotone/v1/scenery_pb";
import type { World } from "../../model/world";
import { Placement } from "../batch";
import { type Cutaway, CUTAWAY_GLSL } from "../camera/cutaway";
import type { Projection } from "../camera/projection";
import { Dots } from "../dots";
import { DistanceHistogram } from "../nearest";
import { hash } from "../noise";
import { patchedLambert } from "../shader-patch";
import { toEuler } from "../shapes";
import { InstancedModel } from "./instanced-model";
import { boundsOf, fetchModel, type MeshPart, plainPart, toGeometry, trianglesOf } from "./models";
import { dotOf, simplify } from "./simplify";

/** The triangle budget of each of the two levels of detail that have meshes. */
const MAX_TRIANGLES = 700_000;
/** The range of each level of detail, if it cannot hold the whole map. This makes the map look even from high up. */
const MAX_LEVEL_RADII = [250, 900];
const FRUIT = 0xff8c14;
/** The levels of detail are assigned again once the eye has moved this fraction of the nearest level's radius. */
const REASSIGN_FRACTION = 0.2;
const MIN_STEP_TILES = 4;

interface PrefabLevels {
  levels: { instances: InstancedModel; triangles: number }[];
  dot: ReturnType<typeof dotOf>;
  height: number;
}

export class ObjectRenderer {
  readonly group = new Group();
  /** By prefab. Undefined until the prefab's model has loaded. */
  private readonly prefabLevels: (PrefabLevels | undefined)[] = [];
  private readonly dots: Dots;
  private readonly nearest = new DistanceHistogram();
  private readonly material: Material;
  private assignedAt: { eye: Vector3; step: number } | undefined;

  constructor(
    private readonly world: World,
    daylight: Color,
    { uniforms }: Cutaway,
  ) {
    this.material = patchedLambert(
      { vertexColors: true, flatShading: true, side: DoubleSide },
      { uniforms, fragment: { declarations: CUTAWAY_GLSL, code: "if (isInTheWay(vViewPosition)) discard;" } },
    );
    this.dots = new Dots(daylight.clone().multiplyScalar(0.75));
    this.group.add(this.dots.points);
  }

  /** Fetches the model of each prefab that the map uses. */
  async load(): Promise<void> {
    const { objects, scene } = this.world;
    const used = [...new Set(objects.prefabs)];
    const models = await Promise.all(used.map((value) => fetchModel({ case: "prefab", value })));
    for (const [at, prefab] of used.entries()) {
      this.prefabLevels[prefab] = this.createLevels(scene.prefabs[prefab], models[at]);
    }
    this.assignedAt = undefined;
  }

  heightOf(object: number): number {
    return this.prefabLevels[this.world.objects.prefabs[object]]?.height ?? 0;
  }

  /** Returns whether anything changed. */
  update(projection: Projection): boolean {
    this.dots.fit(projection);
    const { assignedAt, prefabLevels, nearest } = this;
    if (prefabLevels.length === 0) return false;
    if (assignedAt && assignedAt.eye.distanceTo(projection.eye) < assignedAt.step) return false;
    const { prefabs, positions } = this.world.objects;
    nearest.measure(positions, prefabs.length, projection.eye);
    const radii = MAX_LEVEL_RADII.map((maxDistance, level) => {
      const affordable = nearest.radiusFor(
        MAX_TRIANGLES,
        (object) => prefabLevels[prefabs[object]]?.levels[level].triangles ?? 0,
      );
      return affordable === Infinity ? Infinity : Math.min(affordable, maxDistance);
    });
    this.assignedAt = {
      eye: projection.eye.clone(),
      step: Math.max(radii[0] * REASSIGN_FRACTION, MIN_STEP_TILES),
    };
    this.assignLevels(radii);
    return true;
  }

  private assignLevels([wholeWithin, coarseWithin]: number[]): void {
    const { prefabs, positions, details } = this.world.objects;
    const { distances } = this.nearest;
    const matrix = new Matrix4();
    const tint = new Color();
    const placement = new Placement();
    for (let object = 0; object < prefabs.length; object++) {
      const lod = this.prefabLevels[prefabs[object]];
      if (!lod) continue;
      const x = positions[object * 3];
      const y = positions[object * 3 + 1];
      const z = positions[object * 3 + 2];
      // Rows of identical trees look painted on.
      tint.setScalar(0.88 + hash(object, 6) * 0.24);
      if (distances[object] >= coarseWithin) {
        placement.x = x;
        placement.y = y + lod.dot.height;
        placement.z = z;
        placement.size = lod.dot.size;
        this.dots.add(placement, tint.multiply(lod.dot.colour));
        continue;
      }
      const rotation = details.get(object)?.rotation;
      if (rotation) matrix.makeRotationFromEuler(toEuler(rotation));
      else matrix.identity();
      lod.levels[distances[object] < wholeWithin ? 0 : 1].instances.add(matrix.setPosition(x, y, z), tint);
    }
    for (const lod of this.prefabLevels) for (const { instances } of lod?.levels ?? []) instances.commit();
    this.dots.commit();
  }

  private createLevels({ fruits, fruitRadius }: Prefab, parts: MeshPart[]): PrefabLevels {
    const balls = fruits.map(({ x, y, z }) => new IcosahedronGeometry(fruitRadius, 1).translate(x, y, z));
    const whole = toGeometry([...parts, ...balls.map((ball) => plainPart(ball, FRUIT))]);
    const coarse = simplify(toGeometry(parts));
    const levels = [whole, coarse].map((model) => {
      const instances = new InstancedModel(model, this.material, { castShadow: true });
      this.group.add(instances.group);
      return { instances, triangles: trianglesOf(model) };
    });
    return { levels, dot: dotOf(coarse), height: boundsOf(whole).max.y };
  }
}
