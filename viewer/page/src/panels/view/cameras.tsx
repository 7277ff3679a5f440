// The choice of camera.

import { capitalised } from "../../format";
import { type Mode, MODES } from "../../state";
import { type Look, usePage, useStore } from "../hooks";
import { focusStage, useKeys } from "../keys";
import { Choice } from "../widgets";

const HINTS: Record<Mode, string> = {
  orbit: "Drag to orbit · right-drag to pan · scroll to zoom",
  fly: "WASD to fly · space and control for height · drag to look",
  map: "Drag to pan · scroll to zoom",
  follow: "Drag to circle it · scroll to zoom",
};

export function Cameras({ hidden, look }: { hidden: boolean; look: Look }) {
  const { store } = usePage();
  const mode = useStore("mode");
  const selection = useStore("selection");
  const isBarred = (name: Mode) => name === "follow" && !selection;
  const choose = (name: Mode) => {
    if (isBarred(name)) return;
    store.set("mode", name);
    focusStage();
  };
  useKeys(
    Object.fromEntries(
      MODES.map((name, at) => [
        at + 1,
        () => {
          choose(name);
        },
      ]),
    ),
  );
  if (hidden) return null;

  const options = MODES.map((name, at) => ({
    name,
    text: capitalised(name),
    hint: isBarred(name) ? "Select an animal or an avatar to follow" : `${HINTS[name]} (${at + 1})`,
    disabled: isBarred(name),
  }));
  return (
    <nav class="cameras" aria-label="Camera">
      <p class="hint">{HINTS[mode]}</p>
      <div class="card row">
        <Choice label="Camera" options={options} chosen={mode} onChoose={choose} />
        <button
          type="button"
          class="plain-button"
          title="Go where the most species are"
          onClick={() => {
            look("animals");
          }}
        >
          Animals
        </button>
        <button
          type="button"
          class="plain-button"
          title="See the whole map"
          onClick={() => {
            look("whole");
          }}
        >
          All
        </button>
      </div>
    </nav>
  );
}
