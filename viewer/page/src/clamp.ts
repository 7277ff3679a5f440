// Keeps a number within a range.

/** NaN stays NaN. If `min` is above `max`, the result is `min`. */
export function clamp(value: number, least = 0, most = 1): number {
  return Math.max(Math.min(value, most), least);
}
