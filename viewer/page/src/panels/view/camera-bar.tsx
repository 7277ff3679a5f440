// The choice of camera.

import { capitalised } from "../../format";
import { type Mode, MODES } from "../../state";
import { type ShowView, usePage, useStore } from "../hooks";
import { focusCanvas, useKeys } from "../keys";
import { ButtonGroup } from "../widgets";

const HINTS: Record<Mode, string> = {
  orbit: "Drag to orbit · right-drag to pan · scroll to zoom",
  fly: "WASD to fly · space and control for height · drag to look",
  map: "Drag to pan · scroll to zoom",
  follow: "Drag to circle it · scroll to zoom",
};

export function CameraBar({ hidden, showView }: { hidden: boolean; showView: ShowView }) {
  const { store } = usePage();
  const mode = useStore("mode");
  const selection = useStore("selection");
  const isDisabled = (name: Mode) => name === "follow" && !selection;
  const choose = (name: Mode) => {
    if (isDisabled(name)) return;
    store.set("mode", name);
    focusCanvas();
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
    hint: isDisabled(name) ? "Select an animal or an avatar to follow" : `${HINTS[name]} (${at + 1})`,
    disabled: isDisabled(name),
  }));
  return (
    <nav class="cameras" aria-label="Camera">
      <p class="hint">{HINTS[mode]}</p>
      <div class="card row">
        <ButtonGroup label="Camera" options={options} chosen={mode} onChoose={choose} />
        <button
          type="button"
          class="plain-button"
          title="Go where the most species are"
          onClick={() => {
            showView("animals");
          }}
        >
          Animals
        </button>
        <button
          type="button"
          class="plain-button"
          title="See the whole map"
          onClick={() => {
            showView("whole");
          }}
        >
          All
        </button>
      </div>
    </nav>
  );
}
