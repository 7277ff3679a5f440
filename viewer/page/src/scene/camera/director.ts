// Decides where the camera goes: for a mode, a selection, a ready-made view or a pose from the address.

import type { Terrain } from "../../model/terrain";
import type { Mode, Pose, Store, ViewName } from "../../state";
import { type Cast, findSubject, type Subject } from "../subject";
import { isInSight } from "./appeal";
import type { Lens } from "./lens";
import { aimedAt, eyeOf, lookingAt, STEEPEST, targetOf } from "./pose";
import { Rig } from "./rig";
import { confine, type Nudge, steer } from "./steering";
import { furthestFor, mapView, openingView, viewpoint } from "./viewpoints";

const FLIGHT_MS = 900;
/** The page opens on the whole map, and comes down in this time. */
const DESCENT_MS = 4000;
/** The pose is written to the URL once the camera has been still for this long. */
const REST_MS = 250;
/** Following starts from this many lengths of the selection away, up to `maxDistance`, and at this pitch. */
const FOLLOWING = { lengths: 14, furthest: 24, pitch: 24 };
/** To see over a hill, the camera rises by `step` degrees at a time, up to `steepest`. */
const CLIMB = { step: 2, steepest: 60 };

export class Director {
  readonly rig = new Rig();
  private readonly reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  private cast: Cast | undefined;
  /** The last pose that the controller wrote to the store. */
  private reported: Pose | undefined;
  private restTimer: number | undefined;
  /** Whether the camera has yet to go to the selection, which the page may not hold so far. */
  private owesVisit = false;

  constructor(
    private readonly store: Store,
    private readonly redraw: () => void,
  ) {
    store.on("pose", (pose) => {
      if (pose && pose !== this.reported) this.obey(pose);
    });
    store.on("mode", (mode) => {
      this.enter(mode);
    });
    store.on("selection", () => {
      this.owesVisit = true;
    });
  }

  /** The camera stays where it is if the map is the same, as after a reconnection. */
  show(cast: Cast): void {
    const before = this.cast?.world.terrain;
    this.cast = cast;
    if (before?.hasShapeOf(cast.world.terrain)) return;
    const pose = this.store.get("pose");
    const mode = this.store.get("mode");
    if (pose && pose !== this.reported) {
      this.obey(pose);
      return;
    }
    this.owesVisit = mode === "follow";
    const { spread } = this.rig;
    this.go(
      mode === "map" ? mapView(cast.world, spread) : viewpoint("whole", cast.world, cast.motion, spread),
      0,
    );
    if (mode !== "map") this.go(openingView(cast.world, cast.motion, spread), DESCENT_MS);
  }

  look(view: ViewName): void {
    if (!this.cast) return;
    if (this.store.get("mode") !== "fly") this.store.set("mode", "orbit");
    this.go(viewpoint(view, this.cast.world, this.cast.motion, this.rig.spread));
  }

  nudge(nudge: Nudge): void {
    const { rig, store, cast } = this;
    if (!cast) return;
    if (store.get("mode") === "follow" && (nudge.right || nudge.ahead)) store.set("mode", "orbit");
    const mode = store.get("mode");
    // Taking hold of the camera ends a flight where it is, except that a map must end up level.
    const from = rig.isFlying && mode !== "map" && mode !== "follow" ? rig.shown : rig.goal;
    const pose = steer(from, nudge, mode, cast.world.terrain, furthestFor(cast.world, rig.spread));
    if (mode === "fly" || this.reducedMotion.matches) rig.jumpTo(pose);
    else rig.easeTo(pose);
    this.noteMove();
  }

  /** `projection` is that of the previous render. */
  update(nowMs: number, lens: Lens | undefined): void {
    const { rig, cast } = this;
    if (!cast) return;
    const subject = findSubject(this.store.get("selection"), cast);
    if (subject) this.attend(subject, cast.world.terrain, lens);
    rig.update(nowMs, cast.world.terrain);
    if (rig.isMoving) this.noteMove();
  }

  private attend({ foot, size, height, airborne }: Subject, terrain: Terrain, lens: Lens | undefined): void {
    const { rig, owesVisit } = this;
    const mode = this.store.get("mode");
    const middle = foot.clone().setY(foot.y + height / 2);
    this.owesVisit = false;
    if (mode === "follow" && owesVisit) {
      const distance = Math.max(Math.min(size * FOLLOWING.lengths, FOLLOWING.furthest), size * 3);
      this.go(lookingAt(middle, rig.goal.yaw, airborne ? FOLLOWING.pitch / 2 : FOLLOWING.pitch, distance));
    } else if (mode === "follow") {
      rig.carryTo(middle);
      this.climbIntoSight(terrain);
    } else if (owesVisit && mode !== "fly" && lens?.pixelsPerTile(middle.x, middle.y, middle.z, size) === 0) {
      this.go(aimedAt(rig.goal, middle));
    }
  }

  private climbIntoSight(terrain: Terrain): void {
    const { goal, isFlying } = this.rig;
    if (isFlying || goal.pitch >= CLIMB.steepest || isInSight(terrain, eyeOf(goal), targetOf(goal))) return;
    this.rig.easeTo({ ...goal, pitch: goal.pitch + CLIMB.step });
  }

  private enter(mode: Mode): void {
    const { rig, cast } = this;
    this.owesVisit = mode === "follow";
    if (!cast) return;
    const isLevel = rig.goal.pitch > STEEPEST;
    if (mode === "map" && !isLevel) this.go(mapView(cast.world, rig.spread));
    if (mode !== "map" && isLevel) this.go({ ...rig.goal, pitch: 45 });
    this.redraw();
  }

  private obey(pose: Pose): void {
    if (!this.cast) return;
    const { world } = this.cast;
    const onMap = { ...pose, x: pose.x - world.info.originX, z: pose.z - world.info.originZ };
    clearTimeout(this.restTimer);
    this.owesVisit = false;
    this.reported = pose;
    this.rig.jumpTo(confine(onMap, world.terrain, furthestFor(world, this.rig.spread)));
    this.redraw();
  }

  private go(pose: Pose, durationMs = FLIGHT_MS): void {
    if (durationMs === 0 || this.reducedMotion.matches) this.rig.jumpTo(pose);
    else this.rig.flyTo(pose, durationMs);
    this.noteMove();
  }

  private noteMove(): void {
    this.redraw();
    clearTimeout(this.restTimer);
    this.restTimer = window.setTimeout(() => {
      if (!this.cast) return;
      const { goal } = this.rig;
      const { originX, originZ } = this.cast.world.info;
      this.reported = { ...goal, x: goal.x + originX, z: goal.z + originZ };
      this.store.set("pose", this.reported);
    }, REST_MS);
  }
}
