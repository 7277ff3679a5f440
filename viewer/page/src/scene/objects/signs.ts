// The label and text on the screens of the nearest avatars.

import {
  Box2,
  BufferGeometry,
  CanvasTexture,
  DoubleSide,
  Float32BufferAttribute,
  Group,
  type Matrix4,
  Mesh,
  MeshBasicMaterial,
  SRGBColorSpace,
  Triangle,
  Vector2,
  Vector3,
} from "three";

import type { Avatar } from "../../model/avatars";
import { drawSign } from "./sign-texture";

const MAX_SIGNS = 48;
/** On an avatar that is shorter than this on screen, nothing could be read. */
const MIN_PIXELS = 16;

export interface ScreenSurface {
  /** Its `uv` shows a texture upright, and not mirrored, from outside the model. */
  geometry: BufferGeometry;
  /** The width divided by the height. */
  aspect: number;
}

/** Maps a whole texture onto each flat face among some triangles. `inside` is the middle of their model. */
export function screenOf(positions: number[], inside: Vector3): ScreenSurface {
  const geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(positions, 3));
  const faces = new Map<string, Box2>();
  const corners: { point: Vector2; face: Box2 }[] = [];
  for (let first = 0; first < positions.length / 3; first += 3) {
    const triangle = new Triangle().setFromAttributeAndIndices(
      geometry.getAttribute("position"),
      first,
      first + 1,
      first + 2,
    );
    const outward = triangle.getNormal(new Vector3());
    if (outward.dot(triangle.a.clone().sub(inside)) < 0) outward.negate();
    const right =
      Math.abs(outward.y) > 0.99 ? new Vector3(1, 0, 0) : new Vector3(-outward.z, 0, outward.x).normalize();
    const up = right.clone().cross(outward);
    const key = [...outward, outward.dot(triangle.a)].map((part) => Math.round(part * 20) + 0).join();
    const face = faces.get(key) ?? new Box2();
    faces.set(key, face);
    for (const corner of [triangle.a, triangle.b, triangle.c]) {
      const point = new Vector2(corner.dot(right), corner.dot(up));
      corners.push({ point, face: face.expandByPoint(point) });
    }
  }
  const uvs = corners.flatMap(({ point, face }) => [...face.getParameter(point, new Vector2())]);
  const { x: width, y: height } = corners[0].face.getSize(new Vector2());
  return {
    geometry: geometry.setAttribute("uv", new Float32BufferAttribute(uvs, 2)),
    aspect: width / height || 1,
  };
}

interface Sign {
  mesh: Mesh<BufferGeometry, MeshBasicMaterial>;
  label: string;
  text: string;
}

export class Signs {
  readonly group = new Group();
  private shown = new Map<string, Sign>();
  private offers: { avatar: Avatar; screen: ScreenSurface; matrix: Matrix4; pixels: number }[] = [];

  offer(avatar: Avatar, screen: ScreenSurface, matrix: Matrix4, pixels: number): void {
    if (pixels >= MIN_PIXELS) this.offers.push({ avatar, screen, matrix: matrix.clone(), pixels });
  }

  /** Shows the largest of the signs that were offered since the last call. */
  commit(): void {
    const before = this.shown;
    this.shown = new Map();
    const largest = this.offers.sort((a, b) => b.pixels - a.pixels).slice(0, MAX_SIGNS);
    for (const { avatar, screen, matrix } of largest) {
      const old = before.get(avatar.name);
      const same =
        old?.label === avatar.label && old.text === avatar.text && old.mesh.geometry === screen.geometry;
      const sign = same ? old : this.addSign(avatar, screen);
      if (same) before.delete(avatar.name);
      sign.mesh.matrix.copy(matrix);
      sign.mesh.matrixWorldNeedsUpdate = true;
      this.shown.set(avatar.name, sign);
    }
    for (const { mesh } of before.values()) mesh.removeFromParent().material.dispose();
    this.offers = [];
  }

  private addSign({ label, text }: Avatar, { geometry, aspect }: ScreenSurface): Sign {
    const map = new CanvasTexture(drawSign(label, text, aspect));
    map.colorSpace = SRGBColorSpace;
    map.anisotropy = 4;
    // The sign lies exactly on the model's blank screen, so it needs a depth offset.
    const offset = { polygonOffset: true, polygonOffsetFactor: -1, polygonOffsetUnits: -4 };
    const material = new MeshBasicMaterial({ map, side: DoubleSide, ...offset });
    material.addEventListener("dispose", () => {
      map.dispose();
    });
    const mesh = new Mesh(geometry, material);
    mesh.matrixAutoUpdate = false;
    this.group.add(mesh);
    return { mesh, label, text };
  }
}
