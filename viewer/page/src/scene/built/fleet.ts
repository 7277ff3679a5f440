// Draws the avatars, with their colours, signs and shadows.

import {
  type Box3,
  Color,
  DoubleSide,
  Group,
  IncrementStencilOp,
  EqualStencilFunc,
  MathUtils,
  Matrix4,
  MeshBasicMaterial,
  Vector3,
} from "three";

import { PartRole } from "../../../generated/ecotone/v1/scenery_pb";
import type { PosedAvatar } from "../../model/avatar-motion";
import type { Terrain } from "../../model/terrain";
import type { Lens } from "../camera/lens";
import { patchedLambert } from "../patch";
import { Copies } from "./copies";
import { boundsOf, fetchModel, type Part, toGeometry } from "./models";
import { type Screen, screenOf, Signs } from "./signs";

/** Marks an avatar that was given no colour, and so keeps the colours of its model. */
const UNPAINTED = new Color().setScalar(-1);
const PAINT = /* glsl */ `
  vColor.rgb = painted > 0.5 && instanceColor.r >= 0.0 ? instanceColor.rgb : color.rgb;`;
/** A distant avatar is enlarged to this length on screen. */
const LEAST_PIXELS = 12;
const SHADOW_PIXELS = 20;

interface Kind {
  bodies: Copies;
  shadows: Copies;
  bounds: Box3;
  /** The model's longest side. */
  size: number;
  screen: Screen | undefined;
}

export class Fleet {
  readonly group = new Group();
  /** By avatar type. Undefined while the type's model is loading. */
  private readonly kinds = new Map<number, Kind | undefined>();
  private readonly signs = new Signs();
  private readonly body = patchedLambert(
    { vertexColors: true, flatShading: true, side: DoubleSide },
    { uniforms: {}, vertex: { declarations: "attribute float painted;", code: PAINT } },
  );
  // A shadow is the model flattened onto the ground. The stencil makes it darken each pixel only once.
  private readonly shade = new MeshBasicMaterial({
    color: 0x001018,
    opacity: 0.36,
    transparent: true,
    depthWrite: false,
    side: DoubleSide,
    forceSinglePass: true,
    stencilWrite: true,
    stencilFunc: EqualStencilFunc,
    stencilZPass: IncrementStencilOp,
  });
  private readonly matrix = new Matrix4();
  private readonly pressed = new Matrix4();
  private readonly scale = new Vector3();
  private readonly colour = new Color();

  constructor(
    private readonly terrain: Terrain,
    private readonly towardsSun: Vector3 | undefined,
    private readonly onLoad: () => void,
  ) {
    this.group.add(this.signs.group);
  }

  /** The size and the height of a type's model. */
  measure(type: number): { size: number; height: number } {
    const kind = this.kinds.get(type);
    return { size: kind?.size ?? 2, height: kind?.bounds.max.y ?? 2 };
  }

  update(avatars: Iterable<PosedAvatar>, lens: Lens): void {
    for (const avatar of avatars) {
      const { type, x, y, z, heading, colour } = avatar;
      const kind = this.kindOf(type);
      if (!kind) continue;
      const pixels = lens.pixelsPerTile(x, y, z, kind.size * 3) * kind.size;
      if (pixels === 0) continue;
      this.scale.setScalar(Math.max(LEAST_PIXELS / pixels, 1));
      this.matrix.makeRotationY(MathUtils.degToRad(heading)).scale(this.scale).setPosition(x, y, z);
      kind.bodies.add(this.matrix, colour === undefined ? UNPAINTED : this.colour.setHex(colour));
      if (pixels > SHADOW_PIXELS) this.addShadow(kind, avatar);
      if (kind.screen) this.signs.offer(avatar, kind.screen, this.matrix, pixels);
    }
    for (const kind of this.kinds.values()) {
      kind?.bodies.commit();
      kind?.shadows.commit();
    }
    this.signs.commit();
  }

  private addShadow({ shadows }: Kind, { x, y, z }: PosedAvatar): void {
    const { towardsSun: sun, terrain } = this;
    const ground = terrain.surfaceAt(x, z) + 0.08;
    // A sign stays where it is put, even under the ground.
    if (!sun || y < ground - 1) return;
    const east = -sun.x / sun.y;
    const north = -sun.z / sun.y;
    this.pressed.set(1, east, 0, -east * ground, 0, 0, 0, ground, 0, north, 1, -north * ground, 0, 0, 0, 1);
    shadows.add(this.pressed.multiply(this.matrix), this.colour.setScalar(1));
  }

  private kindOf(type: number): Kind | undefined {
    if (!this.kinds.has(type)) {
      this.kinds.set(type, undefined);
      void fetchModel({ case: "avatarType", value: type }).then((parts) => {
        this.kinds.set(type, this.toKind(parts));
        this.onLoad();
      });
    }
    return this.kinds.get(type);
  }

  private toKind(parts: Part[]): Kind {
    const model = toGeometry(parts);
    const bounds = boundsOf(model);
    const bodies = new Copies(model, this.body, { receiveShadow: true });
    const shadows = new Copies(model, this.shade);
    this.group.add(bodies.group, shadows.group);
    const corners = parts
      .filter(({ role }) => role === PartRole.SCREEN)
      .flatMap(({ positions }) => positions);
    const screen = corners.length > 0 ? screenOf(corners, bounds.getCenter(new Vector3())) : undefined;
    return { bodies, shadows, bounds, size: Math.max(...bounds.getSize(new Vector3()), 0.1), screen };
  }
}
