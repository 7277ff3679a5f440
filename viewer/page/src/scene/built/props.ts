// Draws the objects of a FIVE map. The nearest have their full models, the next simplified ones, and the rest are dots.

import { Color, DoubleSide, Group, IcosahedronGeometry, type Material, Matrix4, Vector3 } from "three";

import type { Prefab } from "../../../generated/ecotone/v1/scenery_pb";
import type { World } from "../../model/world";
import { Spot } from "../batch";
import type { Lens } from "../camera/lens";
import { type Sightline, SIGHTLINE } from "../camera/sightline";
import { Nearest } from "../nearest";
import { hash } from "../noise";
import { patchedLambert } from "../patch";
import { toEuler } from "../shapes";
import { Specks } from "../specks";
import { coarsen, speckOf } from "./coarsen";
import { Copies } from "./copies";
import { boundsOf, fetchModel, type Part, plainPart, toGeometry, trianglesOf } from "./models";

/** The triangle budget of each of the two levels of detail that have meshes. */
const MOST_TRIANGLES = 700_000;
/** The range of each level of detail, if it cannot hold the whole map. This makes the map look even from high up. */
const FURTHEST = [250, 900];
const FRUIT = 0xff8c14;
/** The levels of detail are assigned again once the eye has moved this fraction of the nearest level's radius. */
const STALE = 0.2;
const LEAST_STEP = 4;

interface Kind {
  levels: { copies: Copies; triangles: number }[];
  speck: ReturnType<typeof speckOf>;
  height: number;
}

export class Props {
  readonly group = new Group();
  /** By prefab. Undefined until the prefab's model has loaded. */
  private readonly kinds: (Kind | undefined)[] = [];
  private readonly specks: Specks;
  private readonly nearest = new Nearest();
  private readonly material: Material;
  private dealt: { eye: Vector3; step: number } | undefined;

  constructor(
    private readonly world: World,
    daylight: Color,
    { uniforms }: Sightline,
  ) {
    this.material = patchedLambert(
      { vertexColors: true, flatShading: true, side: DoubleSide },
      { uniforms, fragment: { declarations: SIGHTLINE, code: "if (isInTheWay(vViewPosition)) discard;" } },
    );
    this.specks = new Specks(daylight.clone().multiplyScalar(0.75));
    this.group.add(this.specks.points);
  }

  /** Fetches the model of each prefab that the map uses. */
  async load(): Promise<void> {
    const { objects, scene } = this.world;
    const used = [...new Set(objects.prefabs)];
    const models = await Promise.all(used.map((value) => fetchModel({ case: "prefab", value })));
    for (const [at, prefab] of used.entries()) {
      this.kinds[prefab] = this.toKind(scene.prefabs[prefab], models[at]);
    }
    this.dealt = undefined;
  }

  heightOf(object: number): number {
    return this.kinds[this.world.objects.prefabs[object]]?.height ?? 0;
  }

  /** Returns whether anything changed. */
  update(lens: Lens): boolean {
    this.specks.fit(lens);
    const { dealt, kinds, nearest } = this;
    if (kinds.length === 0 || (dealt && dealt.eye.distanceTo(lens.eye) < dealt.step)) return false;
    const { prefabs, positions } = this.world.objects;
    nearest.measure(positions, prefabs.length, lens.eye);
    const radii = FURTHEST.map((furthest, level) => {
      const affordable = nearest.radiusFor(
        MOST_TRIANGLES,
        (object) => kinds[prefabs[object]]?.levels[level].triangles ?? 0,
      );
      return affordable === Infinity ? Infinity : Math.min(affordable, furthest);
    });
    this.dealt = { eye: lens.eye.clone(), step: Math.max(radii[0] * STALE, LEAST_STEP) };
    this.deal(radii);
    return true;
  }

  private deal([wholeWithin, coarseWithin]: number[]): void {
    const { prefabs, positions, details } = this.world.objects;
    const { distances } = this.nearest;
    const matrix = new Matrix4();
    const tint = new Color();
    const spot = new Spot();
    for (let object = 0; object < prefabs.length; object++) {
      const kind = this.kinds[prefabs[object]];
      if (!kind) continue;
      const x = positions[object * 3];
      const y = positions[object * 3 + 1];
      const z = positions[object * 3 + 2];
      // Rows of identical trees look painted on.
      tint.setScalar(0.88 + hash(object, 6) * 0.24);
      if (distances[object] >= coarseWithin) {
        spot.x = x;
        spot.y = y + kind.speck.height;
        spot.z = z;
        spot.size = kind.speck.size;
        this.specks.add(spot, tint.multiply(kind.speck.colour));
        continue;
      }
      const rotation = details.get(object)?.rotation;
      if (rotation) matrix.makeRotationFromEuler(toEuler(rotation));
      else matrix.identity();
      kind.levels[distances[object] < wholeWithin ? 0 : 1].copies.add(matrix.setPosition(x, y, z), tint);
    }
    for (const kind of this.kinds) for (const { copies } of kind?.levels ?? []) copies.commit();
    this.specks.commit();
  }

  private toKind({ fruits, fruitRadius }: Prefab, parts: Part[]): Kind {
    const balls = fruits.map(({ x, y, z }) => new IcosahedronGeometry(fruitRadius, 1).translate(x, y, z));
    const whole = toGeometry([...parts, ...balls.map((ball) => plainPart(ball, FRUIT))]);
    const coarse = coarsen(toGeometry(parts));
    const levels = [whole, coarse].map((model) => {
      const copies = new Copies(model, this.material, { castShadow: true });
      this.group.add(copies.group);
      return { copies, triangles: trianglesOf(model) };
    });
    return { levels, speck: speckOf(coarse), height: boundsOf(whole).max.y };
  }
}
