// Resets the run, or starts another from a scenario, a seed and settings of the terrain.

import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { OperatorService } from "../../../generated/ecotone/v1/operator_pb";
import { TerrainSource } from "../../../generated/ecotone/v1/viewer_pb";
import { formatAmount } from "../../format";
import { call } from "../../stream/calls";
import { usePoll, useWorld } from "../hooks";
import { asCallError } from "../poll";
import { Collapsible, DisabledNote, Menu, PendingNote, Section } from "../widgets";
import {
  changesOf,
  type Draft,
  EMPTY_DRAFT,
  type Field,
  fieldsOf,
  isEdited,
  refusalOf,
  THIS_RUN,
} from "./draft";
import { useOperator } from "./operator";
import type { Refusal } from "./refusals";

const { getSettings, renew } = OperatorService.method;

interface NewWorldProps {
  draft: Draft;
  onDraft: (change: (before: Draft) => Draft) => void;
}

export function NewWorld({ draft, onDraft }: NewWorldProps) {
  const { scene } = useWorld();
  const { whyNoRenewing, scenarios } = useOperator();
  const { scenario, edits, more } = draft;
  const [attempt, setAttempt] = useState<{ refusal?: Refusal }>();
  const form = useRef<HTMLFormElement>(null);
  const { value, error } = usePoll(
    { fetchValue: () => call(getSettings, { scenario }), intervalMs: 1000, isFinal: () => true },
    [scenario],
  );
  const values = value?.values ?? {};
  const { seed, terrain, founders } = fieldsOf(
    values,
    scenario === THIS_RUN ? scene.terrainSource : TerrainSource.NOISE,
  );
  const fields = [...seed, ...terrain, ...founders];
  const changes = changesOf(draft, fields);
  const unsent = changes.length + (scenario === THIS_RUN ? 0 : 1);
  const refusal = attempt?.refusal;
  const isBuilding = attempt !== undefined && !refusal;
  const isMoreAtFault = more.split("\n").some((line) => line.split("=")[0].trim() === refusal?.key);

  useLayoutEffect(() => {
    const atFault = form.current?.querySelector<HTMLElement>("[aria-invalid=true]");
    atFault?.closest("details")?.setAttribute("open", "");
    atFault?.focus();
    atFault?.scrollIntoView({ block: "center" });
  }, [refusal]);

  const edit = (change: Partial<Draft>) => {
    if (refusal) setAttempt(undefined);
    onDraft((before) => ({ ...before, ...change, edits: { ...before.edits, ...change.edits } }));
  };
  const discard = () => {
    onDraft(() => EMPTY_DRAFT);
  };
  // If the request succeeds, the new run replaces this panel.
  const start = (request: { scenario: string; changes: string[] }, onStarted?: () => void) => {
    if (isBuilding) return;
    setAttempt({});
    call(renew, request).then(onStarted, (thrown: unknown) => {
      setAttempt({ refusal: refusalOf(asCallError(thrown).message, request.changes, fields, values) });
    });
  };
  const submit = (event: Event) => {
    event.preventDefault();
    // Until the fields are known, their edits would be left out.
    if (value) start({ scenario, changes }, discard);
  };
  const input = (field: Field) => (
    <Input
      key={field.key}
      field={field}
      text={edits[field.key]}
      isEdited={isEdited(field, edits)}
      isAtFault={refusal?.key === field.key && !isMoreAtFault}
      onEdit={(text) => {
        edit({ edits: { [field.key]: text } });
      }}
    />
  );

  return (
    <form ref={form} onSubmit={submit}>
      <DisabledNote reason={whyNoRenewing} />
      <fieldset disabled={whyNoRenewing !== undefined}>
        <div class="row">
          <button
            type="button"
            class="button"
            onClick={() => {
              start({ scenario: THIS_RUN, changes: [] });
            }}
          >
            Reset
          </button>
          <span class="muted grow">Ends this run, and starts it again</span>
        </div>
        <Section title="New world">
          <div class="fields">
            <label class="field">
              <span>Scenario</span>
              <Menu
                label="Scenario"
                options={[[THIS_RUN, "this run's"], ...scenarios.map((name) => [name, name] as const)]}
                value={scenario}
                onChoose={(name) => {
                  edit({ scenario: name });
                }}
              />
            </label>
            {seed.map(input)}
          </div>
        </Section>
        {!value && <PendingNote error={error} />}
        <Collapsible title="Terrain" open>
          <div class="fields">{terrain.map(input)}</div>
          {terrain.some(({ key }) => key === "map.margin") && (
            <p class="note">The terrain fits the map, with this margin of tiles on each side.</p>
          )}
        </Collapsible>
        <Collapsible title="Founders">
          <div class="fields">{founders.map(input)}</div>
        </Collapsible>
        <Collapsible title="Any other setting">
          <textarea
            aria-label="Other settings, a KEY=VALUE on each line"
            aria-invalid={isMoreAtFault}
            rows={3}
            spellcheck={false}
            placeholder="plants.growth=0.004"
            value={more}
            onInput={({ currentTarget }) => {
              edit({ more: currentTarget.value });
            }}
          />
        </Collapsible>
        <div class="submit">
          {refusal && (
            <p class="note refusal" role="alert">
              {refusal.message}
            </p>
          )}
          {isBuilding && (
            <p class="note" role="status">
              Building the world…
            </p>
          )}
          {!attempt && unsent > 0 && (
            <p class="note">
              {formatAmount(unsent, "change")} for the next world.{" "}
              <button type="button" class="link" onClick={discard}>
                Discard
              </button>
            </p>
          )}
          <div class="row">
            <button class="button primary" disabled={!value}>
              Start new world
            </button>
            <button
              type="button"
              class="button"
              onClick={() => {
                edit({ edits: { seed: String(Math.floor(Math.random() * 1e6)) } });
              }}
            >
              Random seed
            </button>
          </div>
        </div>
      </fieldset>
    </form>
  );
}

interface InputProps {
  field: Field;
  text: string | undefined;
  isEdited: boolean;
  isAtFault: boolean;
  onEdit: (text: string) => void;
}

function Input({ field: { key, label, defaultValue }, text, isEdited, isAtFault, onEdit }: InputProps) {
  if (defaultValue === "true" || defaultValue === "false") {
    return (
      <label class={isEdited ? "check edited" : "check"} title={key}>
        <input
          type="checkbox"
          checked={(text ?? defaultValue) === "true"}
          onChange={({ currentTarget }) => {
            onEdit(String(currentTarget.checked));
          }}
        />
        {label}
      </label>
    );
  }
  return (
    <label class={isEdited ? "field edited" : "field"} title={key}>
      <span>{label}</span>
      <input
        type="text"
        inputMode="decimal"
        aria-invalid={isAtFault}
        placeholder={defaultValue}
        value={text ?? defaultValue}
        onInput={({ currentTarget }) => {
          onEdit(currentTarget.value);
        }}
      />
    </label>
  );
}
