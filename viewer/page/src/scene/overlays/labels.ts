// Labels that float over the canvas. They are HTML elements, and only ever hold text.

import { Box2, Vector2, Vector3 } from "three";

import type { Lens } from "../camera/lens";

export type LabelKind = "selected" | "avatar" | "object" | "note";

const MOST_LABELS = 48;
const MOST_LETTERS = 44;
/** Estimated sizes in pixels, which tell whether two labels would overlap without the cost of measuring them. */
const ROOM = { letter: 6.8, padding: 16, height: 22 };

export class Labels {
  private readonly elements: HTMLElement[] = [];
  private taken: Box2[] = [];
  private readonly place = new Vector3();

  constructor(private readonly layer: HTMLElement) {}

  /** Puts `text` over a point of the map, unless an earlier label is in the way. */
  add(lens: Lens, kind: LabelKind, text: string, x: number, y: number, z: number): void {
    const { taken } = this;
    if (taken.length === MOST_LABELS || lens.pixelsPerTile(x, y, z, 0) === 0) return;
    const short = text.length > MOST_LETTERS ? `${text.slice(0, MOST_LETTERS - 1)}…` : text;
    const foot = lens.project(this.place.set(x, y, z));
    const room = new Box2().setFromCenterAndSize(
      foot,
      new Vector2(short.length * ROOM.letter + ROOM.padding, ROOM.height),
    );
    if (taken.some((other) => other.intersectsBox(room))) return;

    this.elements[taken.length] ??= this.layer.appendChild(document.createElement("span"));
    const element = this.elements[taken.length];
    taken.push(room);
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
