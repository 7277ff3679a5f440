// Draws a sign's texture: a label on a band, and text below it. Avatars' cameras see the same layout.

import { clamp } from "../../clamp";

const WIDTH = 512;
/** The share of the height that the label has when there is text too. */
const BAND = 0.32;
const LINE_HEIGHT = 1.2;
const MARGIN = 0.92;

export function drawSign(label: string, text: string, aspect: number): HTMLCanvasElement {
  const canvas = document.createElement("canvas");
  canvas.width = WIDTH;
  canvas.height = WIDTH / clamp(aspect, 0.5, 8);
  const context = canvas.getContext("2d");
  if (!context) return canvas;
  const divide = canvas.height * (text === "" ? 1 : BAND);
  drawBlock(context, label, [0, divide], "#17406b", "#ffffff");
  drawBlock(context, text, [divide, canvas.height], "#f4f6ee", "#14181c");
  return canvas;
}

/** Centred lines, as large as fit. */
function drawBlock(
  context: CanvasRenderingContext2D,
  text: string,
  [top, bottom]: number[],
  background: string,
  foreground: string,
) {
  context.fillStyle = background;
  context.fillRect(0, top, WIDTH, bottom - top);
  const fits = (line: string) => context.measureText(line).width <= WIDTH * MARGIN;
  const room = (bottom - top) * MARGIN;
  let size = room / LINE_HEIGHT;
  let lines: string[];
  for (; ; size *= 0.9) {
    context.font = `600 ${size}px Inter, sans-serif`;
    lines = wrapText(text, fits);
    if (size < 12 || (lines.length * size * LINE_HEIGHT <= room && lines.every(fits))) break;
  }
  context.fillStyle = foreground;
  context.textAlign = "center";
  context.textBaseline = "middle";
  for (const [row, line] of lines.entries()) {
    const y = (top + bottom) / 2 + (row - (lines.length - 1) / 2) * size * LINE_HEIGHT;
    context.fillText(line, WIDTH / 2, y, WIDTH * MARGIN);
  }
}

/** Breaks at line ends, and at spaces where a line would not fit. */
export function wrapText(text: string, fits: (line: string) => boolean): string[] {
  return text.split("\n").flatMap((paragraph) => {
    const [first, ...words] = paragraph.split(" ");
    const lines = [first];
    for (const word of words) {
      const longer = `${lines[lines.length - 1]} ${word}`;
      if (fits(longer)) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    return lines;
  });
}
