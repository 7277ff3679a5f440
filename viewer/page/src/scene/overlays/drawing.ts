// What an overlay draws from, and with.

import type { Lens } from "../camera/lens";
import type { Cast } from "../subject";
import type { Labels } from "./labels";
import type { Strokes } from "./strokes";

export interface Drawing extends Cast {
  lens: Lens;
  strokes: Strokes;
  labels: Labels;
}
