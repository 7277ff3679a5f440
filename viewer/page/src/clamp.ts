// Keeps a number within a range.

/** NaN stays NaN. If `min` is above `max`, the result is `min`. */
export function clamp(value: number, min = 0, max = 1): number {
  return Math.max(Math.min(value, max), min);
}
