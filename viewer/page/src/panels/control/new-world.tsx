// Resets the run, or starts another from a scenario, a seed and settings of the terrain.

import { useState } from "preact/hooks";

import { OperatorService } from "../../../generated/ecotone/v1/operator_pb";
import { call } from "../../stream/calls";
import { usePoll } from "../hooks";
import { asCallError } from "../poll";
import { Fold, Locked, Menu, Section, Unanswered } from "../widgets";
import { numberOf, type Values } from "./knobs";
import { useOperator } from "./operator";

const { getSettings, renew } = OperatorService.method;
const THIS_RUN = "";
const TERRAIN = [
  ["terrain.width", "Width"],
  ["terrain.depth", "Depth"],
  ["terrain.scale", "Hill size"],
  ["terrain.relief", "Relief"],
  ["terrain.octaves", "Octaves"],
  ["terrain.persistence", "Persistence"],
  ["terrain.lacunarity", "Lacunarity"],
  ["terrain.classes.water", "Water level"],
  ["terrain.trees.grass", "Trees"],
  ["terrain.burrows", "Burrows"],
  ["terrain.seed", "Terrain's seed"],
  ["terrain.island", "Island"],
  ["terrain.stepped", "Stepped"],
] as const;

export function NewWorld() {
  const { noRenewing, scenarios } = useOperator();
  const [scenario, setScenario] = useState(THIS_RUN);
  const [edits, setEdits] = useState<Values>({});
  const [more, setMore] = useState("");
  const [attempt, setAttempt] = useState<{ button: "reset" | "new"; refusal?: string }>();
  const { value, error } = usePoll(
    { ask: () => call(getSettings, { scenario }), restMs: 1000, isFinal: () => true },
    [scenario],
  );
  const isBuilding = attempt !== undefined && attempt.refusal === undefined;

  // If it succeeds, the new run replaces this panel.
  const start = (button: "reset" | "new", request: { scenario?: string; changes?: string[] }) => {
    if (isBuilding) return;
    setAttempt({ button });
    call(renew, request).catch((thrown: unknown) => {
      setAttempt({ button, refusal: asCallError(thrown).message });
    });
  };
  const outcome = (button: "reset" | "new") =>
    attempt?.button === button && (
      <p class={`note ${isBuilding ? "" : "refusal"}`} role={isBuilding ? "status" : "alert"}>
        {attempt.refusal ?? "Building the world…"}
      </p>
    );
  const submit = (event: Event) => {
    event.preventDefault();
    const edited = Object.entries(edits).flatMap(([key, text]) =>
      text?.trim() ? [`${key}=${text.trim()}`] : [],
    );
    const typed = more.split("\n").map((line) => line.trim());
    start("new", { scenario, changes: [...edited, ...typed.filter(Boolean)] });
  };
  const field = (setting: string, label: string) => (
    <Field
      key={setting}
      {...{ setting, label }}
      usual={value?.values[setting]}
      edit={edits[setting]}
      onEdit={(text) => {
        setEdits((before) => ({ ...before, [setting]: text }));
      }}
    />
  );
  const founders = Object.keys(value?.values ?? {})
    .sort()
    .flatMap((key) => {
      const species = /^species\.([^.]+)\.count$/.exec(key)?.[1];
      return species ? [field(key, species)] : [];
    });

  return (
    <form onSubmit={submit}>
      <Locked reason={noRenewing} />
      <fieldset disabled={noRenewing !== undefined}>
        <div class="row">
          <button
            type="button"
            class="button"
            onClick={() => {
              start("reset", {});
            }}
          >
            Reset
          </button>
          <span class="muted grow">Ends this run, and starts it again</span>
        </div>
        {outcome("reset")}
        <Section title="New world">
          <div class="fields">
            <label class="field">
              <span>Scenario</span>
              <Menu
                label="Scenario"
                options={[[THIS_RUN, "this run's"], ...scenarios.map((name) => [name, name] as const)]}
                value={scenario}
                onChoose={(name) => {
                  setScenario(name);
                  setEdits(({ seed }) => ({ seed }));
                }}
              />
            </label>
            {field("seed", "Seed")}
          </div>
        </Section>
        {!value && <Unanswered error={error} />}
        <Fold title="Terrain" open>
          <div class="fields">{TERRAIN.map(([setting, label]) => field(setting, label))}</div>
        </Fold>
        <Fold title="Founders">
          <div class="fields">{founders}</div>
        </Fold>
        <Fold title="Any other setting">
          <textarea
            aria-label="Other settings, a KEY=VALUE on each line"
            rows={3}
            spellcheck={false}
            placeholder="plants.growth=0.004"
            value={more}
            onInput={({ currentTarget }) => {
              setMore(currentTarget.value);
            }}
          />
        </Fold>
        <div class="row">
          <button class="button primary">Start new world</button>
          <button
            type="button"
            class="button"
            onClick={() => {
              setEdits({ ...edits, seed: String(Math.floor(Math.random() * 1e6)) });
            }}
          >
            Random seed
          </button>
        </div>
        {outcome("new")}
      </fieldset>
    </form>
  );
}

interface FieldProps {
  setting: string;
  label: string;
  /** The scenario's own value. */
  usual: string | undefined;
  edit: string | undefined;
  onEdit: (text: string) => void;
}

function Field({ setting, label, usual, edit, onEdit }: FieldProps) {
  if (usual === undefined) return null;
  if (usual === "true" || usual === "false") {
    return (
      <label class="check" title={setting}>
        <input
          type="checkbox"
          checked={(edit ?? usual) === "true"}
          onChange={({ currentTarget }) => {
            onEdit(String(currentTarget.checked));
          }}
        />
        {label}
      </label>
    );
  }
  // A seed has more digits than a number holds.
  const shown = usual.includes(".") ? String(numberOf(usual)) : usual;
  return (
    <label class="field" title={setting}>
      <span>{label}</span>
      <input
        type="text"
        inputMode="decimal"
        placeholder={shown}
        value={edit ?? shown}
        onInput={({ currentTarget }) => {
          onEdit(currentTarget.value);
        }}
      />
    </label>
  );
}
