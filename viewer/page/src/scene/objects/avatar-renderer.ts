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
import type { Projection } from "../camera/projection";
import { patchedLambert } from "../shader-patch";
import { InstancedModel } from "./instanced-model";
import { boundsOf, fetchModel, type MeshPart, toGeometry } from "./models";
import { screenOf, type ScreenSurface, Signs } from "./signs";

/** Marks an avatar that was given no colour, and so keeps the colours of its model. */
const NO_COLOUR = new Color().setScalar(-1);
const PAINT = /* glsl */ `
  vColor.rgb = painted > 0.5 && instanceColor.r >= 0.0 ? instanceColor.rgb : color.rgb;`;
/** A distant avatar is enlarged to this length on screen. */
const MIN_PIXELS = 12;
const SHADOW_PIXELS = 20;

interface AvatarBatches {
  bodies: InstancedModel;
  shadows: InstancedModel;
  bounds: Box3;
  /** The model's longest side. */
  size: number;
  screen: ScreenSurface | undefined;
}

export class AvatarRenderer {
  readonly group = new Group();
  /** By avatar type. Undefined while the type's model is loading. */
  private readonly batchesByType = new Map<number, AvatarBatches | undefined>();
  private readonly signs = new Signs();
  private readonly bodyMaterial = patchedLambert(
    { vertexColors: true, flatShading: true, side: DoubleSide },
    { uniforms: {}, vertex: { declarations: "attribute float painted;", code: PAINT } },
  );
  // A shadow is the model flattened onto the ground. The stencil makes it darken each pixel only once.
  private readonly shadowMaterial = new MeshBasicMaterial({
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
  private readonly flattened = new Matrix4();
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
    const batches = this.batchesByType.get(type);
    return { size: batches?.size ?? 2, height: batches?.bounds.max.y ?? 2 };
  }

  update(avatars: Iterable<PosedAvatar>, projection: Projection): void {
    for (const avatar of avatars) {
      const { type, x, y, z, heading, colour } = avatar;
      const batches = this.batchesOf(type);
      if (!batches) continue;
      const pixels = projection.pixelsPerTile(x, y, z, batches.size * 3) * batches.size;
      if (pixels === 0) continue;
      this.scale.setScalar(Math.max(MIN_PIXELS / pixels, 1));
      this.matrix.makeRotationY(MathUtils.degToRad(heading)).scale(this.scale).setPosition(x, y, z);
      batches.bodies.add(this.matrix, colour === undefined ? NO_COLOUR : this.colour.setHex(colour));
      if (pixels > SHADOW_PIXELS) this.addShadow(batches, avatar);
      if (batches.screen) this.signs.offer(avatar, batches.screen, this.matrix, pixels);
    }
    for (const batches of this.batchesByType.values()) {
      batches?.bodies.commit();
      batches?.shadows.commit();
    }
    this.signs.commit();
  }

  private addShadow({ shadows }: AvatarBatches, { x, y, z }: PosedAvatar): void {
    const { towardsSun: sun, terrain } = this;
    const ground = terrain.surfaceAt(x, z) + 0.08;
    // A sign stays where it is put, even under the ground.
    if (!sun || y < ground - 1) return;
    const east = -sun.x / sun.y;
    const north = -sun.z / sun.y;
    this.flattened.set(1, east, 0, -east * ground, 0, 0, 0, ground, 0, north, 1, -north * ground, 0, 0, 0, 1);
    shadows.add(this.flattened.multiply(this.matrix), this.colour.setScalar(1));
  }

  private batchesOf(type: number): AvatarBatches | undefined {
    if (!this.batchesByType.has(type)) {
      this.batchesByType.set(type, undefined);
      void fetchModel({ case: "avatarType", value: type }).then((parts) => {
        this.batchesByType.set(type, this.createBatches(parts));
        this.onLoad();
      });
    }
    return this.batchesByType.get(type);
  }

  private createBatches(parts: MeshPart[]): AvatarBatches {
    const model = toGeometry(parts);
    const bounds = boundsOf(model);
    const bodies = new InstancedModel(model, this.bodyMaterial, { receiveShadow: true });
    const shadows = new InstancedModel(model, this.shadowMaterial);
    this.group.add(bodies.group, shadows.group);
    const corners = parts
      .filter(({ role }) => role === PartRole.SCREEN)
      .flatMap(({ positions }) => positions);
    const screen = corners.length > 0 ? screenOf(corners, bounds.getCenter(new Vector3())) : undefined;
    return { bodies, shadows, bounds, size: Math.max(...bounds.getSize(new Vector3()), 0.1), screen };
  }
}
