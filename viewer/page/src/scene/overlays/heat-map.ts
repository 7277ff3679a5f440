// Turns counts of visits into a heat map.

import type { Visits } from "../../../generated/ecotone/v1/inspect_pb";
import type { OverlayImage } from "../land/ground-overlay";
import { ramp } from "../palette";

/** This share of the visited cells is below the top of the scale, so that one burrow does not outshine the rest. */
const PERCENTILE = 0.99;
const SHADES = Array.from({ length: 256 }, (_, shade) => {
  const hex = ramp(shade / 255).getHex();
  return [hex >> 16, (hex >> 8) & 0xff, hex & 0xff];
});

/** All species count alike, on a square-root scale that ends at `top`. Undefined if there has been no visit. */
export function heatMap({ columns, rows, cellTiles, species }: Visits) {
  const totals = new Float64Array(columns * rows);
  for (const { counts } of species) {
    for (let cell = 0; cell < counts.length; cell++) totals[cell] += counts[cell];
  }
  const visited = totals.filter((total) => total > 0).sort();
  if (visited.length === 0) return undefined;
  const top = Math.max(visited[Math.floor(visited.length * PERCENTILE)], 4);

  const texels = new Uint8Array(totals.length * 4);
  totals.forEach((total, cell) => {
    const share = Math.sqrt(Math.min(total / top, 1));
    texels.set(SHADES[Math.round(share * 255)], cell * 4);
    texels[cell * 4 + 3] = total > 0 ? Math.min(170 + share * 300, 245) : 0;
  });
  const image: OverlayImage = { texels, columns, rows, cellTiles };
  return { image, top };
}
