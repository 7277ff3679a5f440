// Makes a model's lower levels of detail. Unlike three.js's own simplifier, this works on unindexed triangles.

import { BufferGeometry, Color, Float32BufferAttribute, Triangle, Vector3 } from "three";

import { boundsOf, trianglesOf } from "./models";

/** How many cells span a model each way. */
const CELLS = 3;

/** Merges the corners in each cell of a grid into the outermost, and drops the triangles that collapse. */
export function simplify(model: BufferGeometry): BufferGeometry {
  const positions = model.getAttribute("position");
  const colours = model.getAttribute("color");
  const bounds = boundsOf(model);
  const outermost = new Map<number, { corner: number; reach: number }>();
  const share = new Vector3();
  const cells = Array.from({ length: positions.count }, (_, corner) => {
    bounds.getParameter(new Vector3().fromBufferAttribute(positions, corner), share);
    const [x, y, z] = [...share].map((part) => Math.min(Math.floor((part || 0) * CELLS), CELLS - 1));
    const cell = (x * CELLS + y) * CELLS + z;
    const reach = share.subScalar(0.5).length() || 0;
    if (reach > (outermost.get(cell)?.reach ?? -1)) outermost.set(cell, { corner, reach });
    return cell;
  });

  const kept = new Set<string>();
  const coarse = { positions: [] as number[], colours: [] as number[] };
  for (let first = 0; first < cells.length; first += 3) {
    const spanned = cells.slice(first, first + 3);
    const key = spanned.toSorted().join();
    if (new Set(spanned).size < 3 || kept.has(key)) continue;
    kept.add(key);
    for (const cell of spanned) {
      coarse.positions.push(
        ...new Vector3().fromBufferAttribute(positions, outermost.get(cell)?.corner ?? 0),
      );
      coarse.colours.push(...new Vector3().fromBufferAttribute(colours, first));
    }
  }
  return new BufferGeometry()
    .setAttribute("position", new Float32BufferAttribute(coarse.positions, 3))
    .setAttribute("color", new Float32BufferAttribute(coarse.colours, 3));
}

/** The dot that replaces a distant model. It has the mean height, mean colour and area of the model's surface. */
export function dotOf(model: BufferGeometry): { height: number; size: number; colour: Color } {
  const positions = model.getAttribute("position");
  const colours = model.getAttribute("color");
  const triangle = new Triangle();
  const middle = new Vector3();
  const tint = new Color();
  const colour = new Color(0x000000);
  let area = 0;
  let height = 0;
  for (let first = 0; first < trianglesOf(model) * 3; first += 3) {
    const weight = triangle.setFromAttributeAndIndices(positions, first, first + 1, first + 2).getArea();
    area += weight;
    height += triangle.getMidpoint(middle).y * weight;
    colour.add(tint.fromBufferAttribute(colours, first).multiplyScalar(weight));
  }
  // A ball of this diameter has the same surface.
  const size = Math.sqrt(area / Math.PI);
  return { height: height / (area || 1), size, colour: colour.multiplyScalar(1 / (area || 1)) };
}
