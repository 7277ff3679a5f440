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
  /** For what is drawn afresh in each picture, and for what lasts until the next answer to a survey. */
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

  /** For each frame, whether or not it gets a picture of its own. */
  noteFrame(): void {
    this.messages.hear(this.landscape);
  }

  /** Returns their legends. */
  update(lens: Lens, scheme: Scheme): Legend[] {
    const { landscape, store, labels, passing: strokes } = this;
    const { world, motion, fleet } = landscape;
    const [on, selection, inspected] = [
      store.get("overlays"),
      store.get("selection"),
      store.get("inspected"),
    ];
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
    // Labels that come first have the right of way.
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
      surveyors.get(overlay)?.stop();
      if (!surveyors.delete(overlay))
        surveyors.set(overlay, new Surveyor(kind, this.landscape.world, onChange));
      this.surveyLegends = undefined;
    }
    for (const surveyor of surveyors.values()) void surveyor.refresh();
    return (this.surveyLegends ??= this.drawSurveys());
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
