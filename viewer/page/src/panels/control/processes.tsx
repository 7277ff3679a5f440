// The agent processes of the world, with their latency and misses.

import { useEffect } from "preact/hooks";

import {
  ClientState,
  type ClientStatus,
  OperatorService,
  type StatusResponse,
} from "../../../generated/ecotone/v1/operator_pb";
import { enumName } from "../../enum-names";
import { formatCount, formatMilliseconds } from "../../format";
import { call } from "../../stream/calls";
import { usePage, usePoll, useWorld } from "../hooks";
import type { PollResult } from "../poll";
import { Fact, PendingNote, Section } from "../widgets";
import { describeDeadline, describeFailures, describeLoad, describeLostTime } from "./process-descriptions";

const VISIBLE_POLL_MS = 700;
const POLL_MS = 3000;

/** The CSS class of a state's tag, where that is not "plain". */
const STATE_TONES: Partial<Record<ClientState, string>> = {
  [ClientState.READY]: "good",
  [ClientState.BEHIND]: "bad",
};

/** Polls the server's status, and puts the names of the agent processes in the store. */
export function useStatus(isVisible: boolean): PollResult<StatusResponse> {
  const { store } = usePage();
  const world = useWorld();
  const options = {
    fetchValue: () => call(OperatorService.method.status, {}),
    intervalMs: isVisible ? VISIBLE_POLL_MS : POLL_MS,
  };
  const status = usePoll(world.scene.timeline ? undefined : options, [world, isVisible]);
  const names = status.value?.clients.map(({ id, name }) => [id, name] as const);
  useEffect(() => {
    if (names && JSON.stringify(names) !== JSON.stringify([...store.get("controllers")]))
      store.set("controllers", new Map(names));
  });
  return status;
}

export function Processes({ status: { value, error } }: { status: PollResult<StatusResponse> }) {
  if (useWorld().scene.timeline)
    return <p class="note">A recording has no agent processes. An animal's life says who drove it.</p>;
  if (!value) return <PendingNote error={error} />;
  const { clients, deadlineMs, agents, serverAgents, missedDeadlines, lost } = value;
  return (
    <>
      <dl class="facts">
        <Fact name="Animals">{formatCount(agents)}</Fact>
        <Fact name="On the server">{formatCount(serverAgents)}</Fact>
        <Fact name="Deadline">{describeDeadline(deadlineMs)}</Fact>
        <Fact name="Missed in all">{formatCount(missedDeadlines)}</Fact>
      </dl>
      {lost.length > 0 && (
        <Section title="Time without their minds">
          <dl class="facts">
            {lost.map((loss) => (
              <Fact key={`${loss.species} ${loss.cause}`} name={loss.species}>
                <span class="bad">{describeLostTime(loss)}</span>
              </Fact>
            ))}
          </dl>
        </Section>
      )}
      <Section title="Agent processes" aside={clients.length > 0 && formatCount(clients.length)}>
        {clients.length === 0 && (
          <p class="note">None has joined, so the server's own minds drive every animal.</p>
        )}
        <ul>
          {clients.map((client) => (
            <Process key={client.id} client={client} />
          ))}
        </ul>
      </Section>
    </>
  );
}

/** A latency of 0 means that the process has answered nothing yet. */
const formatLatency = (milliseconds: number) => (milliseconds > 0 ? formatMilliseconds(milliseconds) : "–");

function Process({ client }: { client: ClientStatus }) {
  const { name, address, token, state, latencyMs, worstLatencyMs, missedDeadlines } = client;
  const failures = describeFailures(client);
  return (
    <li class="process">
      <p class="row">
        <b class="grow">{name}</b>
        <span class={`tag ${STATE_TONES[state] ?? "plain"}`}>
          {enumName(ClientState, state) ?? "unknown"}
        </span>
      </p>
      <p class="muted">{describeLoad(client)}</p>
      {failures && <p class="small bad">{failures}</p>}
      <dl class="figures">
        <Fact name="Latency">{formatLatency(latencyMs)}</Fact>
        <Fact name="Worst">{formatLatency(worstLatencyMs)}</Fact>
        <Fact name="Misses">
          <span class={missedDeadlines > 0 ? "bad" : ""}>{formatCount(missedDeadlines)}</span>
        </Fact>
      </dl>
      <p class="muted">{token ? `${address} · token ${token}` : address}</p>
    </li>
  );
}
