// The choice of overlays and of the animals' colours.

import { COLOURINGS, type Colouring, type Overlay } from "../../state";
import { usePage, useStore } from "../hooks";
import { Locked, Menu, Section } from "../widgets";

const OVERLAYS: Record<Overlay, [name: string, meaning: string]> = {
  perception: ["Perception", "how far each one sees"],
  trails: ["Trails", "where each has just been"],
  visits: ["Visits", "a heat map of the run"],
  clusters: ["Clusters", "each flock in the air"],
  territories: ["Territories", "the ground round dens"],
  messages: ["Messages", "who tells whom"],
  regions: ["Regions", "the region map"],
  search: ["Spatial tree", "the flock's grid or tree"],
  names: ["Names", "of avatars and places"],
};
const COLOURS: Record<Colouring, string> = {
  coat: "coat",
  speed: "speed",
  energy: "energy",
  intention: "intention",
  controller: "controlling process",
};

export function ViewPanel() {
  const { store, look } = usePage();
  const [overlays, colourBy] = [useStore("overlays"), useStore("colourBy")];
  const toggle = (overlay: Overlay) => {
    const next = new Set(overlays);
    if (!next.delete(overlay)) next.add(overlay);
    store.set("overlays", next);
  };
  return (
    <>
      <Locked reason={look ? undefined : "These need WebGL 2."} />
      <fieldset disabled={!look}>
        <label class="row">
          <span class="grow">Colour animals by</span>
          <Menu
            label="Colour animals by"
            options={COLOURINGS.map((name) => [name, COLOURS[name]])}
            value={colourBy}
            onChoose={(name) => {
              store.set("colourBy", name as Colouring);
            }}
          />
        </label>
        <Section title="Overlays">
          {(Object.keys(OVERLAYS) as Overlay[]).map((overlay) => (
            <label key={overlay} class="check">
              <input
                type="checkbox"
                checked={overlays.has(overlay)}
                onChange={() => {
                  toggle(overlay);
                }}
              />
              <span class="grow">{OVERLAYS[overlay][0]}</span>
              <span class="muted">{OVERLAYS[overlay][1]}</span>
            </label>
          ))}
        </Section>
      </fieldset>
      <p class="note">
        The page's address keeps the camera, the selection and these choices. Copy it to share the view.
      </p>
    </>
  );
}
