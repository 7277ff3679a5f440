// Reads mouse and touch gestures on the canvas. three.js's controls do not fit: each keeps a pose of its own, while
// here four modes and the URL share one.

import { Vector2 } from "three";

export type DragKind = "main" | "other" | "two fingers";

/** Points and moves are in pixels, from the top left. */
export interface GestureListener {
  /** "other" is the right or middle button, or the main one with a modifier key. */
  onDrag(move: Vector2, by: DragKind): void;
  /** `zoom` is the logarithm of how many times closer to come. */
  onZoom(zoom: number, point: Vector2): void;
  onClick(point: Vector2): void;
  onDoubleClick(): void;
}

/** A press that strays further is a drag. */
const CLICK_PIXELS = 5;
/** For a wheel that counts in pixels, in lines and in pages. */
const ZOOM_PER_UNIT = [0.0015, 0.05, 0.5];

export function listenForGestures(canvas: HTMLCanvasElement, listener: GestureListener): void {
  const pointers = new Map<number, Vector2>();
  let dragged = false;
  const pointOf = ({ offsetX, offsetY }: MouseEvent) => new Vector2(offsetX, offsetY);

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointOf(event));
    dragged = pointers.size > 1;
  });
  canvas.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    const point = pointOf(event);
    if (!before || (!dragged && point.distanceTo(before) < CLICK_PIXELS)) return;
    dragged = true;
    pointers.set(event.pointerId, point);
    const move = point.clone().sub(before);
    const partner = [...pointers.values()].find((other) => other !== point);
    if (!partner) {
      listener.onDrag(move, event.buttons !== 1 || event.shiftKey || event.metaKey ? "other" : "main");
      return;
    }
    listener.onDrag(move.divideScalar(2), "two fingers");
    const [gapBefore, gapNow] = [before, point].map((finger) => Math.max(finger.distanceTo(partner), 1));
    listener.onZoom(Math.log(gapNow / gapBefore), point.clone().lerp(partner, 0.5));
  });
  canvas.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && !dragged && event.button === 0) listener.onClick(pointOf(event));
  });
  canvas.addEventListener("pointercancel", ({ pointerId }) => pointers.delete(pointerId));
  canvas.addEventListener("dblclick", () => {
    listener.onDoubleClick();
  });
  canvas.addEventListener("contextmenu", (event) => {
    event.preventDefault();
  });
  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    // A pinch on a touchpad comes as small steps of a wheel, with Control.
    const pinches = event.ctrlKey && Math.abs(event.deltaY) < 50;
    listener.onZoom(-event.deltaY * ZOOM_PER_UNIT[event.deltaMode] * (pinches ? 8 : 1), pointOf(event));
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}
