// What an overlay draws from, and with.

import type { Projection } from "../camera/projection";
import type { Selectables } from "../selection";
import type { Labels } from "./labels";
import type { LineBatch } from "./line-batch";

export interface DrawContext extends Selectables {
  projection: Projection;
  lines: LineBatch;
  labels: Labels;
}
