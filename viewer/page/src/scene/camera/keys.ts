// Reads the keys that are held while the canvas has the focus.

import type { Mode } from "../../state";
import type { CameraMove } from "./steering";

type Rates = Omit<CameraMove, "towards">;

const MOVE = 0.8;
const TURN = 80;
const ZOOM = 1.6;
/** Shift multiplies the speed of a move by this. */
const SHIFT_BOOST = 3;
/** A tap counts as this long, however short it was. */
const TAP_MS = 70;
/** Limits one step, so that the camera does not jump after the page has stalled. */
const MAX_STEP_MS = 250;

const TURNS = {
  left: { turn: -TURN },
  right: { turn: TURN },
  ahead: { tilt: -TURN / 2 },
  back: { tilt: TURN / 2 },
};
const ORBITS = { left: TURNS.right, right: TURNS.left, ahead: TURNS.back, back: TURNS.ahead };
const MOVES = {
  left: { right: -MOVE },
  right: { right: MOVE },
  ahead: { ahead: MOVE },
  back: { ahead: -MOVE },
};

/** Keys are matched by physical position, so that WASD forms the same cross on every layout. */
const DIRECTIONS = new Map<string, keyof typeof MOVES>([
  ["KeyW", "ahead"],
  ["KeyA", "left"],
  ["KeyS", "back"],
  ["KeyD", "right"],
  ["ArrowUp", "ahead"],
  ["ArrowLeft", "left"],
  ["ArrowDown", "back"],
  ["ArrowRight", "right"],
]);

const OTHER_KEYS = new Map<string, Rates>([
  ["KeyQ", TURNS.left],
  ["KeyE", TURNS.right],
  ["Space", { up: MOVE }],
  ["KeyC", { up: -MOVE }],
  ["+", { zoom: ZOOM }],
  ["=", { zoom: ZOOM }],
  ["-", { zoom: -ZOOM }],
]);

type Press = Pick<KeyboardEvent, "code" | "key" | "shiftKey" | "ctrlKey" | "altKey" | "metaKey">;

/** What a key does in a second, if it does anything. */
export function ratesOf(
  { code, key, shiftKey, ctrlKey, altKey, metaKey }: Press,
  mode: Mode,
): Rates | undefined {
  // Control belongs to the browser's shortcuts, except in flight, where it means "down" and combines with other keys.
  if (altKey || metaKey || (ctrlKey && (mode !== "fly" || OTHER_KEYS.has(key)))) return undefined;
  if (key === "Control") return { up: -MOVE };
  const direction = DIRECTIONS.get(code);
  if (!direction) return OTHER_KEYS.get(key) ?? OTHER_KEYS.get(code);
  const looks = shiftKey && code.startsWith("Arrow") && mode !== "map";
  if (mode === "fly") return (looks ? TURNS : MOVES)[direction];
  return (looks || mode === "follow" ? ORBITS : MOVES)[direction];
}

export class HeldKeys {
  private readonly held = new Map<string, { rates: Rates; countedToMs: number; endMs: number }>();
  private isBoosted = false;

  constructor(canvas: HTMLCanvasElement, mode: () => Mode, onPress: () => void) {
    const { held } = this;
    canvas.addEventListener("keydown", (event) => {
      this.isBoosted = event.shiftKey;
      const rates = ratesOf(event, mode());
      if (!rates) return;
      event.preventDefault();
      const countedToMs = Math.min(held.get(event.code)?.countedToMs ?? Infinity, performance.now() - TAP_MS);
      if (!event.repeat) held.set(event.code, { rates, countedToMs, endMs: Infinity });
      onPress();
    });
    canvas.addEventListener("keyup", ({ code, shiftKey }) => {
      this.isBoosted = shiftKey;
      const key = held.get(code);
      if (key) key.endMs = performance.now();
    });
    canvas.addEventListener("blur", () => {
      held.clear();
    });
    // Flying down and ahead is Control-W, which closes the tab. A page cannot prevent that, but it can ask first.
    window.addEventListener("beforeunload", (event) => {
      if (held.has("ControlLeft") || held.has("ControlRight")) event.preventDefault();
    });
  }

  /** What the keys have asked for since the last call. Undefined if none was down. */
  take(nowMs: number): CameraMove | undefined {
    if (this.held.size === 0) return undefined;
    const nudge = { right: 0, up: 0, ahead: 0, turn: 0, tilt: 0, zoom: 0 };
    for (const [code, key] of this.held) {
      const seconds = Math.min(Math.min(key.endMs, nowMs) - key.countedToMs, MAX_STEP_MS) / 1000;
      key.countedToMs = nowMs;
      if (key.endMs <= nowMs) this.held.delete(code);
      for (const [way, rate] of Object.entries(key.rates) as [keyof Rates, number][]) {
        const boosts = this.isBoosted && (way === "right" || way === "up" || way === "ahead");
        nudge[way] += rate * Math.max(seconds, 0) * (boosts ? SHIFT_BOOST : 1);
      }
    }
    return nudge;
  }
}
