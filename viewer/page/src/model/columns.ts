// Helpers for data held as columns.

export type Gaps = ArrayLike<number | bigint>;

/** Visits the ascending numbers that a `*_gaps` list stands for, each with its row in the other columns. */
export function forEachInGaps(gaps: Gaps, visit: (value: number, row: number) => void): void {
  let value = 0;
  for (let row = 0; row < gaps.length; row++) {
    value += Number(gaps[row]);
    visit(value, row);
  }
}

type Column = Float32Array | Float64Array | Int32Array | Uint32Array | Uint8Array;

/** Returns the column itself if it holds `length` values, or else a longer copy. */
export function withCapacity<C extends Column>(column: C, length: number): C {
  if (column.length >= length) return column;
  const longer = new (column.constructor as new (length: number) => C)(Math.max(length, column.length * 2));
  longer.set(column);
  return longer;
}
