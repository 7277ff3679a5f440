// Sliders for the settings that can change while the world runs.

import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { clamp } from "../../clamp";
import { useLatest, useWorld } from "../hooks";
import { Fold, Locked, Menu, Unanswered } from "../widgets";
import {
  BOID_GROUP,
  FLOCK_GROUPS,
  type Knob,
  type KnobGroup,
  limitOn,
  numberOf,
  SEARCHES,
  steered,
  unquoted,
  VICSEK_GROUP,
  WIND_GROUP,
} from "./knobs";
import { useOperator } from "./operator";
import { type LiveSettings, useLiveSettings } from "./settings";

/** `onUnseenRefusal` is called for a change that was not made, if that cannot be shown beside its slider. */
export function Tuning({ onUnseenRefusal }: { onUnseenRefusal: (words: string) => void }) {
  const { info } = useWorld();
  const { noTuning } = useOperator();
  const settings = useLiveSettings(onUnseenRefusal);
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
        <Slider
          key={prefix + knob.key}
          setting={prefix + knob.key}
          knob={knob}
          settings={settings}
          disabled={disabled}
          onUnseenRefusal={onUnseenRefusal}
        />
      ))}
    </Fold>
  );

  if (!species && unquoted(values["sky.rule"]) === "reynolds") {
    return (
      <p class="note">
        Nothing flies here, and only flight can change during a run. Any other setting can be given to a new
        world, in the World tab.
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
        <Problem words={settings.refusal?.key === "sky.search" ? settings.refusal.words : undefined} />
      </Fold>
    </>
  );
}

interface SliderProps {
  setting: string;
  settings: LiveSettings;
  knob: Knob;
  disabled: boolean;
  onUnseenRefusal: (words: string) => void;
}

function Slider({ setting, settings, knob, disabled, onUnseenRefusal }: SliderProps) {
  const { label, least, most, step } = knob;
  const { values = {}, refusal } = settings;
  /** What has been typed and not sent, which the server's answers must not overwrite. */
  const [typed, setTyped] = useState<string>();
  /** Why the page itself has refused a value. */
  const [objection, setObjection] = useState<{ words: string }>();
  const unsent = useLatest(typed !== undefined);
  useLayoutEffect(
    () => () => {
      if (unsent.current) onUnseenRefusal(`What was typed for “${label}” was not sent.`);
    },
    [],
  );
  const value = numberOf(values[setting]);
  if (Number.isNaN(value)) return null;

  const slide = (wanted: number) => {
    const stop = limitOn(setting, wanted, values);
    setTyped(undefined);
    setObjection(stop);
    settings.change(setting, String(stop?.limit ?? wanted));
  };
  const enter = (wanted: number) => {
    const fault = Number.isFinite(wanted)
      ? limitOn(setting, wanted, values)
      : { words: `${label} must be a number.` };
    setObjection(fault);
    if (fault) return;
    setTyped(undefined);
    settings.change(setting, String(wanted));
  };
  const refused = refusal?.key === setting ? refusal.words : undefined;
  return (
    <>
      <div class="slider" title={setting} style={{ "--share": clamp((value - least) / (most - least)) }}>
        <span aria-hidden="true">{label}</span>
        <input
          type="range"
          aria-label={label}
          min={least}
          max={most}
          step={step}
          value={value}
          disabled={disabled}
          onInput={({ currentTarget }) => {
            slide(currentTarget.valueAsNumber);
          }}
          onBlur={() => {
            setObjection(undefined);
          }}
        />
        <input
          type="number"
          aria-label={`${label}, exactly`}
          aria-invalid={refused !== undefined || (objection !== undefined && typed !== undefined)}
          step="any"
          value={typed ?? value}
          disabled={disabled}
          onInput={({ currentTarget }) => {
            setTyped(currentTarget.value);
          }}
          onChange={({ currentTarget }) => {
            enter(currentTarget.valueAsNumber);
          }}
          onBlur={({ currentTarget }) => {
            // No change is reported for a value that has been typed back to what it was.
            if (currentTarget.valueAsNumber === value) setTyped(undefined);
          }}
        />
      </div>
      <Problem words={objection?.words ?? refused} />
    </>
  );
}

function Problem({ words }: { words: string | undefined }) {
  const note = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => {
    note.current?.scrollIntoView({ block: "nearest" });
  }, [words]);
  if (!words) return null;
  return (
    <p ref={note} class="note refusal" role="alert">
      {words}
    </p>
  );
}
