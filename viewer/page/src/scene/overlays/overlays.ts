// Draws the overlays that are switched on, and the selection's marker, and says what their colours mean.

import { Group } from "three";

import { formatCount } from "../../format";
import type { Legend, Overlay, Store } from "../../state";
import type { Scheme } from "../animals/colouring";
import type { Lens } from "../camera/lens";
import type { Landscape } from "../landscape";
import { findSubject } from "../subject";
import type { Labels } from "./labels";
import { drawMarker } from "./marker";
import { Messages } from "./messages";
import { drawNames } from "./names";
import { drawPerception, MOST_CIRCLES } from "./perception";
import { Strokes } from "./strokes";
import { Surveyor } from "./surveyor";
import { speciesEntries, SURVEYS } from "./surveys";
import { MOST_TRAILS, Trails } from "./trails";

export class Overlays {
  readonly group = new Group();
  /** `frameLines` are drawn again in each render, and `surveyLines` last until the next response to a survey. */
  private readonly passing: Strokes;
  private readonly lasting: Strokes;
  private readonly trails = new Trails();
  private readonly messages = new Messages();
  private readonly surveyors = new Map<Overlay, Surveyor>();
  /** Undefined while the surveys need drawing again. */
  private surveyLegends: Legend[] | undefined;

  constructor(
    private readonly landscape: Landscape,
    private readonly store: Store,
    private readonly labels: Labels,
    private readonly redraw: () => void,
  ) {
    this.passing = new Strokes(landscape.world.terrain);
    this.lasting = new Strokes(landscape.world.terrain);
    this.group.add(this.lasting.mesh, this.passing.mesh);
  }

  /** To be called for each frame from the server, whether or not it is rendered. */
  noteFrame(): void {
    this.messages.hear(this.landscape);
  }

  /** Draws the overlays, and returns their legends. */
  update(lens: Lens, scheme: Scheme): Legend[] {
    const { landscape, store, labels, passing: strokes } = this;
    const { world, motion, fleet } = landscape;
    const on = store.get("overlays");
    const selection = store.get("selection");
    const inspected = store.get("inspected");
    const drawing = { world, motion, fleet, lens, strokes, labels };
    const id = selection?.kind === "animal" ? selection.id : undefined;
    const legends = [...this.updateSurveys(on)];
    landscape.stain.mute(this.surveyors.size > 0 || on.has("perception") || store.get("colourBy") !== "coat");

    if (on.has("perception")) {
      drawPerception(drawing);
      legends.push({
        title: `Perception of up to ${MOST_CIRCLES} of each near the middle`,
        entries: speciesEntries(world.info),
      });
    }
    if (on.has("trails")) {
      this.trails.draw(drawing, scheme.colourOf, id);
      legends.push({ title: `Trails of up to ${MOST_TRAILS} near the middle`, entries: [] });
    } else {
      this.trails.clear();
    }
    // A label that is added earlier wins an overlap, so the selection comes first.
    const subject = findSubject(selection, drawing);
    if (subject) drawMarker(drawing, subject, Number(inspected?.agent) === id ? inspected : undefined);
    if (on.has("messages")) {
      this.messages.draw(drawing);
      legends.push(this.messages.legend);
    }
    if (on.has("names")) drawNames(drawing, landscape.props);

    strokes.fit(lens);
    this.lasting.fit(lens);
    strokes.commit();
    labels.commit();
    return legends;
  }

  dispose(): void {
    for (const surveyor of this.surveyors.values()) surveyor.stop();
  }

  private updateSurveys(on: ReadonlySet<Overlay>): Legend[] {
    const { surveyors } = this;
    const onChange = () => {
      this.surveyLegends = undefined;
      this.redraw();
    };
    for (const [overlay, { kind }] of SURVEYS) {
      if (on.has(overlay) === surveyors.has(overlay)) continue;
      if (on.has(overlay)) {
        surveyors.set(overlay, new Surveyor(kind, this.landscape.world, onChange));
      } else {
        surveyors.get(overlay)?.stop();
        surveyors.delete(overlay);
      }
      this.surveyLegends = undefined;
    }
    for (const surveyor of surveyors.values()) void surveyor.refresh();
    this.surveyLegends ??= this.drawSurveys();
    return this.surveyLegends;
  }

  private drawSurveys(): Legend[] {
    const { world, stain } = this.landscape;
    stain.clear();
    const legends = [...SURVEYS].flatMap(([overlay, survey]) => {
      const { answer, problem } = this.surveyors.get(overlay) ?? {};
      if (!answer)
        return problem === undefined ? [] : [{ title: `${survey.title}: ${problem}`, entries: [] }];
      const entries = survey.draw(answer, { info: world.info, strokes: this.lasting, stain });
      const leftOut = answer.leftOut > 0 ? `, with ${formatCount(answer.leftOut)} left out` : "";
      return [{ title: survey.title + (entries.length === 0 ? ": none" : leftOut), entries }];
    });
    this.lasting.commit();
    return legends;
  }
}
