// Draws what stands on the tiles: trees, plants and burrows.

import { DoubleSide, Group, type Vector3 } from "three";

import { Cover, type Terrain, TileClass } from "../../model/terrain";
import type { World } from "../../model/world";
import { type Cutaway, CUTAWAY_GLSL } from "../camera/cutaway";
import { hash } from "../noise";
import { patchedLambert } from "../shader-patch";
import { assemble, icosahedron, type Point, type ShapePart, sheet, taper } from "../shapes";
import { GROUND_OVERLAY_GLSL, type GroundOverlay } from "./ground-overlay";
import { Scatter, type ScatterStyle } from "./scatter";

/** Farther away than this, a plant is hardly seen. */
const PLANT_DISTANCE = 110;
/** The size of a plant at its last bite. */
const MIN_PLANT_SCALE = 0.2;

const trunk = () => taper([0, -0.3, 0], [0, 1, 0], [0.14, 0.08], { colour: 0x7a5638 });

const broadleaf = (): ShapePart[] => [
  trunk(),
  icosahedron([0, 1.45, 0], [0.8, 0.75, 0.8], { colour: 0x5fa344 }),
  icosahedron([0.42, 1.08, 0.2], [0.52, 0.45, 0.52], { colour: 0x4f9440 }),
];

const conifer = (): ShapePart[] => [
  trunk(),
  taper([0, 0.45, 0], [0, 1.7, 0], [0.72, 0], { colour: 0x2f7549 }, 6),
  taper([0, 1.05, 0], [0, 2.15, 0], [0.55, 0], { colour: 0x378150 }, 6),
  taper([0, 1.65, 0], [0, 2.6, 0], [0.37, 0], { colour: 0x418e57 }, 6),
];

const burrow = (): ShapePart[] => [
  taper([0, -0.12, 0], [0, 0.2, 0], [0.75, 0.36], { colour: 0xa67f55 }, 7),
  taper([0, 0.2, 0], [0, 0.12, 0], [0.36, 0.26], { colour: 0x6b4c31 }, 7),
  taper([0, 0.12, 0], [0, 0.1, 0], [0.26, 0], { colour: 0x1d130d }, 7),
];

function plant(): ShapePart[] {
  const around = (turns: number, radius: number, y: number): Point => {
    return [Math.sin(turns * 2 * Math.PI) * radius, y, Math.cos(turns * 2 * Math.PI) * radius];
  };
  const leaves = [0, 1, 2, 3, 4, 5].map((leaf) => {
    const turns = leaf / 6;
    const height = 0.2 + (leaf % 2) * 0.14;
    const [left, right] = [-0.07, 0.07].map((side) => around(turns + side, 0.2, height * 0.8));
    const colour = leaf % 2 ? 0x7cc447 : 0x3f9a3c;
    return sheet([[0, -0.03, 0], left, around(turns, 0.42 - height / 3, height), right], { colour });
  });
  const flowers = [around(0.1, 0.08, 0.46), around(0.55, 0.13, 0.36)].flatMap(([x, y, z]) => [
    taper([0, 0, 0], [x, y, z], [0.02, 0], { colour: 0x3f9a3c }, 3),
    taper([x, y - 0.06, z], [x, y, z], [0, 0.075], { colour: 0xffc21f }, 5),
    taper([x, y, z], [x, y + 0.03, z], [0.075, 0], { colour: 0xffe04a }, 5),
  ]);
  return [...leaves, ...flowers];
}

const TREE: ScatterStyle = {
  sizes: [0.75, 1.3],
  jitter: 0.1,
  tints: [0xb9dcd0, 0xfffac8],
  castsShadow: true,
};
const BURROW: ScatterStyle = { sizes: [0.9, 1.1], jitter: 0, tints: [0xdddddd, 0xffffff] };
const PLANT: ScatterStyle = { sizes: [0.8, 1.3], jitter: 0.25, tints: [0xc0e0c8, 0xffffd0] };

export class VegetationRenderer {
  readonly group = new Group();
  private readonly plants: Scatter;

  constructor(
    private readonly world: World,
    groundOverlay: GroundOverlay,
    cutaway: Cutaway,
  ) {
    const { terrain, plants } = world;
    const parameters = { vertexColors: true, flatShading: true, side: DoubleSide };
    const code = "diffuseColor.rgb = muted(diffuseColor.rgb);";
    const low = patchedLambert(parameters, {
      uniforms: groundOverlay.uniforms,
      fragment: { declarations: GROUND_OVERLAY_GLSL, code },
    });
    const tall = patchedLambert(parameters, {
      uniforms: { ...groundOverlay.uniforms, ...cutaway.uniforms },
      fragment: {
        declarations: GROUND_OVERLAY_GLSL + CUTAWAY_GLSL,
        code: `if (isInTheWay(vViewPosition)) discard; ${code}`,
      },
    });
    const scatter = (parts: ShapePart[], style: ScatterStyle, material = low) => {
      const copies = new Scatter(terrain, assemble(parts), material, style);
      this.group.add(copies.group);
      return copies;
    };
    this.plants = scatter(plant(), {
      ...PLANT,
      growth: (tile) => MIN_PLANT_SCALE + (1 - MIN_PLANT_SCALE) * plants.shareLeft(tile),
    });
    for (const tile of plants.tiles) this.plants.set(tile);
    const broadleaves = scatter(broadleaf(), TREE, tall);
    const conifers = scatter(conifer(), TREE, tall);
    const burrows = scatter(burrow(), BURROW);
    terrain.cover.forEach((cover, tile) => {
      if (cover === Cover.burrow) burrows.set(tile);
      if (cover !== Cover.tree) return;
      const trees = growsConifer(terrain, tile) ? conifers : broadleaves;
      trees.set(tile);
    });
  }

  update(eye: Vector3): void {
    for (const tile of this.world.plants.takeChanged()) {
      if (this.world.plants.tiles.has(tile)) this.plants.set(tile);
      else this.plants.remove(tile);
    }
    this.plants.showWithin(eye, PLANT_DISTANCE);
  }
}

function growsConifer({ classes }: Terrain, tile: number): boolean {
  return classes[tile] >= TileClass.mountain || (classes[tile] === TileClass.grass && hash(tile, 0) < 0.35);
}
