// The latest deaths, each of which opens in the inspector.

import { formatCount, formatDuration } from "../../format";
import { describeDeath } from "../descriptions";
import { useDeaths } from "../explain";
import { useWorld } from "../hooks";
import { AnimalLink, PendingNote, Section } from "../widgets";

const MAX_DEATHS = 8;

export function RecentDeaths({ species }: { species: string }) {
  const { info, scene } = useWorld();
  const { value, error } = useDeaths({ species }, MAX_DEATHS, false);
  const timeOf = (tick: bigint) => formatDuration(Number(tick) * info.tickSeconds);
  return (
    <Section
      title={scene.timeline ? "Last deaths of the recording" : "Recent deaths"}
      aside={
        value &&
        `${formatCount(value.total)} ${value.sinceTick > 0 ? `since ${timeOf(value.sinceTick)}` : "in all"}`
      }
    >
      {!value && <PendingNote error={error} />}
      <ul class="deaths">
        {value?.deaths.toReversed().map((death) => (
          <li key={death.agent}>
            <AnimalLink id={death.agent} species={death.species} death={death} />
            <span class="grow">{describeDeath(death)}</span>
            <span class="muted">{timeOf(death.tick)}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
