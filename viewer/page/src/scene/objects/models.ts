// The models of objects and avatars, which the server makes from glTF files.

import {
  Box3,
  BoxGeometry,
  BufferGeometry,
  Color,
  Float32BufferAttribute,
  SRGBColorSpace,
  Vector3,
} from "three";

import { type GetModelRequest, type ModelPart, PartRole } from "../../../generated/ecotone/v1/scenery_pb";
import { ViewerService } from "../../../generated/ecotone/v1/viewer_pb";
import { call } from "../../stream/calls";

export type MeshPart = Pick<ModelPart, "role" | "positions" | "colours">;

/** A model that fails to load is replaced by a crate, so that its place is still visible. */
export async function fetchModel(of: GetModelRequest["of"]): Promise<MeshPart[]> {
  const answer = await call(ViewerService.method.getModel, { of }).catch(() => undefined);
  return answer?.parts ?? [plainPart(new BoxGeometry().translate(0, 0.5, 0), 0xb08a5a)];
}

export function plainPart(solid: BufferGeometry, hex: number): MeshPart {
  const positions = [...(solid.index ? solid.toNonIndexed() : solid).getAttribute("position").array];
  const colours = Uint8Array.from(positions, (_, at) => hex >> (16 - (at % 3) * 8));
  return { role: PartRole.UNSPECIFIED, positions, colours };
}

/** Unindexed triangles, with a `color` and a `painted` (0 or 1) for each vertex. */
export function toGeometry(parts: MeshPart[]): BufferGeometry {
  const colour = new Color();
  const colours: number[] = [];
  const painted: number[] = [];
  for (const { role, positions, colours: bytes } of parts) {
    for (let at = 0; at < positions.length; at += 3) {
      colours.push(
        ...colour.setRGB(bytes[at] / 255, bytes[at + 1] / 255, bytes[at + 2] / 255, SRGBColorSpace),
      );
      painted.push(Number(role === PartRole.PAINT));
    }
  }
  return new BufferGeometry()
    .setAttribute(
      "position",
      new Float32BufferAttribute(
        parts.flatMap(({ positions }) => positions),
        3,
      ),
    )
    .setAttribute("color", new Float32BufferAttribute(colours, 3))
    .setAttribute("painted", new Float32BufferAttribute(painted, 1));
}

export function boundsOf(model: BufferGeometry): Box3 {
  const box = new Box3().setFromArray(model.getAttribute("position").array);
  return box.isEmpty() ? box.setFromCenterAndSize(new Vector3(), new Vector3()) : box;
}

export function trianglesOf(model: BufferGeometry): number {
  return model.getAttribute("position").count / 3;
}
