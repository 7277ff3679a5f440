// Turns gestures and keys on the canvas into moves of the camera, and into selections.

import { MathUtils, Vector2 } from "three";

import type { Store } from "../../state";
import type { Cast } from "../subject";
import type { Director } from "./director";
import { type GestureListener, type Grip, listenForGestures } from "./gestures";
import { Keys } from "./keys";
import type { Lens } from "./lens";
import { groundUnder, pick } from "./picking";
import { SPREAD } from "./rig";

/** For a drag over the canvas' whole height. */
const DRAG_DEGREES = { orbit: 200, fly: 90 };
/** A click may miss by this many pixels. */
const CLICK_REACH = 14;

export class Handling implements GestureListener {
  /** What the canvas shows now, which is what a click refers to. */
  picture: { lens: Lens; cast: Cast } | undefined;
  private readonly keys: Keys;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly store: Store,
    private readonly director: Director,
    redraw: () => void,
  ) {
    listenForGestures(canvas, this);
    this.keys = new Keys(canvas, () => store.get("mode"), redraw);
    canvas.addEventListener("keydown", ({ key }) => {
      if (key === "Enter")
        this.select(new Vector2(canvas.clientWidth / 2, canvas.clientHeight / 2), Infinity);
    });
  }

  applyKeys(nowMs: number): void {
    const nudge = this.keys.take(nowMs);
    if (nudge) this.director.nudge(nudge);
  }

  onDrag(move: Vector2, by: Grip): void {
    const { director } = this;
    const mode = this.store.get("mode");
    const { x, y } = move.clone().divideScalar(this.canvas.clientHeight);
    if (by === "main" && mode !== "map") {
      const degrees = DRAG_DEGREES[mode === "fly" ? "fly" : "orbit"];
      director.nudge({ turn: x * degrees, tilt: y * degrees });
      return;
    }
    // A pinch always drags a little, and that must not stop the following.
    if (by === "two fingers" && mode === "follow") return;
    // The ground at the target keeps up with the pointer.
    const right = -x * SPREAD * 2;
    const along = y * SPREAD * 2;
    const foreshortening = Math.max(Math.sin(MathUtils.degToRad(director.rig.goal.pitch)), 0.35);
    director.nudge(mode === "fly" ? { right, up: along } : { right, ahead: along / foreshortening });
  }

  onZoom(zoom: number, spot: Vector2): void {
    const { picture, director } = this;
    if (!picture) return;
    const towards = groundUnder(
      spot,
      picture.lens,
      picture.cast.world.terrain,
      director.rig.shown.distance * 3,
    );
    director.nudge({ zoom, towards });
  }

  onClick(spot: Vector2): void {
    this.select(spot, CLICK_REACH);
  }

  onDoubleClick(): void {
    if (this.store.get("selection")) this.store.set("mode", "follow");
  }

  private select(spot: Vector2, reach: number): void {
    const { picture, store } = this;
    const selection = picture && pick(spot, reach, picture.lens, picture.cast);
    if (JSON.stringify(selection) !== JSON.stringify(store.get("selection")))
      store.set("selection", selection);
  }
}
