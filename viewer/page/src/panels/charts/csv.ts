// Tables as CSV files.

type Cell = string | number | bigint;
/** The first row names the columns. */
export type Table = Cell[][];

export function formatCsv(table: Table): string {
  return table.map((row) => `${row.map(formatCell).join()}\r\n`).join("");
}

function formatCell(cell: Cell): string {
  if (typeof cell !== "string") return Number.isFinite(Number(cell)) ? String(cell) : "";
  // A spreadsheet would run such text as a formula, even within quotes.
  const text = /^\s*[=+\-@]|^[\t\r\n]/.test(cell) ? `'${cell}` : cell;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function downloadCsv(name: string, table: Table): void {
  const href = URL.createObjectURL(new Blob([formatCsv(table)], { type: "text/csv" }));
  const download = `${name.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-/, "")}.csv`;
  const link = document.createElement("a");
  link.href = href;
  link.download = download;
  link.click();
  // The browser may not read the blob until the user has chosen where to save it.
  setTimeout(() => {
    URL.revokeObjectURL(href);
  }, 60_000);
}
