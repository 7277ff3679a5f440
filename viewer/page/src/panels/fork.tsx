// Says that a run is a fork, and what that means for its times and totals.

import { formatCount, formatDuration } from "../format";
import { useWorld } from "./hooks";

export function ForkNote() {
  const { scene, info } = useWorld();
  if (!scene.fork) return null;
  const { run, tick, changes } = scene.fork;
  return (
    <details class="fork">
      <summary>
        A fork of “{run}” at {formatDuration(Number(tick) * info.tickSeconds)}
      </summary>
      <p class="muted">
        It branched off at tick {formatCount(tick)}, with{" "}
        {changes.length > 0 ? "these changes:" : "no change."}
      </p>
      <ul>
        {changes.map((change, at) => (
          <li key={at}>
            <code>{change}</code>
          </li>
        ))}
      </ul>
      <p class="note">
        The clock, ages and the Deaths chart's totals go on from that run. Lists and lives start at the fork.
      </p>
    </details>
  );
}
