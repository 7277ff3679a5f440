// Labels that float over the canvas. They are HTML elements, and only ever hold text.

import { Box2, Vector2, Vector3 } from "three";

import type { Projection } from "../camera/projection";

export type LabelKind = "selected" | "avatar" | "object" | "note";

const MAX_LABELS = 48;
const MAX_LABEL_CHARS = 44;
/** Estimated sizes in pixels, which tell whether two labels would overlap without the cost of measuring them. */
const LABEL_SIZE = { letter: 6.8, padding: 16, height: 22 };

export class Labels {
  private readonly elements: HTMLElement[] = [];
  private taken: Box2[] = [];
  private readonly place = new Vector3();

  constructor(private readonly layer: HTMLElement) {}

  /** Puts `text` over a point of the map, unless an earlier label is in the way. */
  add(projection: Projection, kind: LabelKind, text: string, x: number, y: number, z: number): void {
    const { taken } = this;
    if (taken.length === MAX_LABELS || projection.pixelsPerTile(x, y, z, 0) === 0) return;
    const short = text.length > MAX_LABEL_CHARS ? `${text.slice(0, MAX_LABEL_CHARS - 1)}…` : text;
    const foot = projection.project(this.place.set(x, y, z));
    const bounds = new Box2().setFromCenterAndSize(
      foot,
      new Vector2(short.length * LABEL_SIZE.letter + LABEL_SIZE.padding, LABEL_SIZE.height),
    );
    if (taken.some((other) => other.intersectsBox(bounds))) return;

    this.elements[taken.length] ??= this.layer.appendChild(document.createElement("span"));
    const element = this.elements[taken.length];
    taken.push(bounds);
    if (element.textContent !== short) element.textContent = short;
    element.className = `scene-label ${kind}`;
    element.style.translate = `${foot.x.toFixed(1)}px ${foot.y.toFixed(1)}px`;
  }

  /** Removes all labels but those that were added since the last call. */
  commit(): void {
    for (const element of this.elements.splice(this.taken.length)) element.remove();
    this.taken = [];
  }
}
