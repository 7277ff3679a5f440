// Builds low-poly models from a few solids, so that the page needs no asset files.

import {
  BufferGeometry,
  Color,
  CylinderGeometry,
  Euler,
  Float32BufferAttribute,
  IcosahedronGeometry,
  MathUtils,
  Quaternion,
  SphereGeometry,
  Vector3,
  type Vector3Like,
} from "three";

export type Point = [x: number, y: number, z: number];

export interface PartStyle {
  colour: number;
  /** The colour is multiplied by the animal's coat. */
  coat?: boolean;
  /** A leg: how far its foot swings forward at the start of a stride. */
  swing?: number;
  /** A wing, which flaps and folds. */
  wing?: boolean;
}

export interface ShapePart {
  solid: BufferGeometry;
  style: PartStyle;
}

/** An ellipsoid of 36 faces, whose poles lie fore and aft. */
export function ellipsoid(centre: Point, radii: Point, style: PartStyle): ShapePart {
  const solid = new SphereGeometry(1, 6, 4).rotateX(Math.PI / 2);
  return { solid: solid.scale(...radii).translate(...centre), style };
}

/** An ellipsoid of 20 faces. */
export function icosahedron(centre: Point, radii: Point, style: PartStyle): ShapePart {
  return { solid: new IcosahedronGeometry(1).scale(...radii).translate(...centre), style };
}

/** An open tube that tapers from one radius to another, and so also a cone. */
export function taper(
  from: Point,
  to: Point,
  radii: [number, number],
  style: PartStyle,
  sides = 4,
): ShapePart {
  const axis = new Vector3(...to).sub(new Vector3(...from));
  const length = axis.length();
  const solid = new CylinderGeometry(radii[1], radii[0], length, sides, 1, true)
    .translate(0, length / 2, 0)
    .applyQuaternion(new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), axis.normalize()));
  return { solid: solid.translate(...from), style };
}

/** A fan of triangles round the first point. It needs a double-sided material. */
export function sheet(points: Point[], style: PartStyle): ShapePart {
  const corners = points.slice(2).flatMap((point, before) => [points[0], points[before + 1], point]);
  return { solid: new BufferGeometry().setFromPoints(corners.map((point) => new Vector3(...point))), style };
}

/** The parts for the left side (-1) and for the right (1). */
export function bothSides(parts: (side: number) => ShapePart[]): ShapePart[] {
  return [...parts(-1), ...parts(1)];
}

/** One geometry, with a `color` and a `role` (coat, swing, wing) for each vertex. */
export function assemble(parts: ShapePart[]): BufferGeometry {
  const positions: number[] = [];
  const colours: number[] = [];
  const roles: number[] = [];
  const indices: number[] = [];
  for (const { solid, style } of parts) {
    const vertices = solid.getAttribute("position");
    // Shading is flat without normals, so faces can share their corners.
    const shared = new Map<string, number>();
    const corners = solid.index?.array ?? Array.from({ length: vertices.count }, (_, vertex) => vertex);
    for (const vertex of corners) {
      const point = [vertices.getX(vertex), vertices.getY(vertex), vertices.getZ(vertex)];
      const key = point.map((value) => Math.round(value * 1e4)).join();
      const index = shared.get(key) ?? positions.length / 3;
      indices.push(index);
      if (shared.has(key)) continue;
      shared.set(key, index);
      positions.push(...point);
      colours.push(...new Color(style.colour));
      roles.push(Number(style.coat ?? false), style.swing ?? 0, Number(style.wing ?? false));
    }
  }
  return new BufferGeometry()
    .setIndex(indices)
    .setAttribute("position", new Float32BufferAttribute(positions, 3))
    .setAttribute("color", new Float32BufferAttribute(colours, 3))
    .setAttribute("role", new Float32BufferAttribute(roles, 3));
}

/** A rotation of the protocol: degrees about z, then x, then y. */
export function toEuler(degrees: Vector3Like = new Vector3()): Euler {
  const [x, y, z] = [degrees.x, degrees.y, degrees.z].map((angle) => MathUtils.degToRad(angle) || 0);
  return new Euler(x, y, z, "YXZ");
}
