// Sliders for the settings that can change while the world runs.

import { useState } from "preact/hooks";

import { clamp } from "../../clamp";
import { useWorld } from "../hooks";
import { Fold, Locked, Menu, Unanswered } from "../widgets";
import {
  BOID_GROUP,
  FLOCK_GROUPS,
  type Knob,
  type KnobGroup,
  numberOf,
  SEARCHES,
  steered,
  unquoted,
  VICSEK_GROUP,
  WIND_GROUP,
} from "./knobs";
import { useOperator } from "./operator";
import { type LiveSettings, useLiveSettings } from "./settings";

export function Tuning() {
  const { info } = useWorld();
  const { noTuning } = useOperator();
  const settings = useLiveSettings();
  const [wanted, setWanted] = useState("");
  const { values, error, change } = settings;
  if (!values) return <Unanswered error={error} />;

  const fliers = steered(
    values,
    info.species.map(({ name }) => name),
  );
  const species = fliers.find(({ name }) => name === wanted) ?? fliers.at(0);
  const isVicsek = unquoted(values["sky.rule"]) === "vicsek";
  const search = unquoted(values["sky.search"]);
  const disabled = noTuning !== undefined;
  const group = (prefix: string, { title, knobs }: KnobGroup, open = false) => (
    <Fold key={title} title={title} open={open}>
      {knobs.map((knob) => (
        <Slider key={prefix + knob.key} setting={prefix + knob.key} {...{ knob, settings, disabled }} />
      ))}
    </Fold>
  );

  if (!species && unquoted(values["sky.rule"]) === "reynolds") {
    return (
      <p class="note">
        Nothing flies here, and only flight can change during a run. Any other setting can be given to a new
        world.
      </p>
    );
  }
  return (
    <>
      <Locked reason={noTuning} />
      {isVicsek && group("sky.", VICSEK_GROUP, true)}
      {species && (
        <>
          <div class="row">
            <Menu
              label="Species"
              options={fliers.map(({ name }) => [name, name])}
              value={species.name}
              onChoose={setWanted}
            />
            {!disabled && <span class="muted grow">Changes act at once</span>}
          </div>
          {[...FLOCK_GROUPS, ...(species.isBoid ? [BOID_GROUP] : [])].map((knobs, at) =>
            group(`species.${species.name}.flock.`, knobs, at === 0),
          )}
          {group("sky.", WIND_GROUP)}
        </>
      )}
      <Fold title="Neighbour search">
        <div class="row">
          <Menu
            label="Neighbour search"
            options={[...new Set([...SEARCHES, search])].map((name) => [name, name])}
            value={search}
            disabled={disabled}
            onChoose={(name) => {
              change("sky.search", JSON.stringify(name));
            }}
          />
          <span class="muted grow">The history is the same</span>
        </div>
        <Refusal setting="sky.search" settings={settings} />
      </Fold>
    </>
  );
}

interface SettingProps {
  setting: string;
  settings: LiveSettings;
}

function Slider({ setting, settings, knob, disabled }: SettingProps & { knob: Knob; disabled: boolean }) {
  const { label, least, most, step } = knob;
  /** What is being typed, which the server's answers must not overwrite. */
  const [typed, setTyped] = useState<string>();
  const value = numberOf(settings.values?.[setting]);
  if (Number.isNaN(value)) return null;
  const change = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    setTyped(undefined);
    if (Number.isFinite(currentTarget.valueAsNumber))
      settings.change(setting, String(currentTarget.valueAsNumber));
  };
  const share = clamp((value - least) / (most - least));
  return (
    <>
      <div class="slider" title={setting} style={{ "--share": share }}>
        <span aria-hidden="true">{label}</span>
        <input
          type="range"
          aria-label={label}
          min={least}
          max={most}
          step={step}
          value={value}
          disabled={disabled}
          onInput={change}
        />
        <input
          type="number"
          aria-label={`${label}, exactly`}
          step="any"
          value={typed ?? value}
          disabled={disabled}
          onInput={({ currentTarget }) => {
            setTyped(currentTarget.value);
          }}
          onChange={change}
          onBlur={() => {
            setTyped(undefined);
          }}
        />
      </div>
      <Refusal setting={setting} settings={settings} />
    </>
  );
}

function Refusal({ setting, settings: { refusal } }: SettingProps) {
  if (refusal?.key !== setting) return null;
  return (
    <p class="note refusal" role="alert">
      {refusal.words}
    </p>
  );
}
