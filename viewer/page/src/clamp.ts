// Keeps a number within a range.

/** NaN stays NaN. If the ends cross, `least` wins. */
export function clamp(value: number, least = 0, most = 1): number {
  return Math.max(Math.min(value, most), least);
}
