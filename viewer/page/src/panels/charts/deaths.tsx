// The latest deaths, each of which opens in the inspector.

import { formatCount, formatDuration } from "../../format";
import { useDeaths } from "../explain";
import { useWorld } from "../hooks";
import { AnimalLink, Section, Unanswered } from "../widgets";
import { deathWords } from "../words";

const MOST = 8;

export function RecentDeaths({ species }: { species: string }) {
  const { info, scene } = useWorld();
  const { value, error } = useDeaths({ species }, MOST, false);
  return (
    <Section
      title={scene.timeline ? "Last deaths of the recording" : "Recent deaths"}
      aside={value && `${formatCount(value.total)} in all`}
    >
      {!value && <Unanswered error={error} />}
      <ul class="deaths">
        {value?.deaths.toReversed().map((death) => (
          <li key={death.agent}>
            <AnimalLink id={death.agent} species={death.species} />
            <span class="grow">{deathWords(death)}</span>
            <span class="muted">{formatDuration(Number(death.tick) * info.tickSeconds)}</span>
          </li>
        ))}
      </ul>
    </Section>
  );
}
