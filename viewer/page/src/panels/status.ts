// The name of the world, its clock, and the state of the connection.

import type { World } from "../model/world";
import type { Connection } from "../stream/watch";
import { byId } from "./dom";
import { formatCount, formatDuration } from "./format";

const BADGES = { connecting: "Connecting", live: "Live", ended: "Ended", lost: "Reconnecting" };

export function showWorld({ info }: World): void {
  document.title = `${info.name} · Ecotone`;
  byId("name").textContent = info.name;
  byId("seed").textContent = `seed ${info.seed}`;
  document.body.classList.add("has-world");
}

export function showTime({ tick, info }: World): void {
  byId("time").textContent = formatDuration(tick * info.tickSeconds);
  byId("tick").textContent = `tick ${formatCount(tick)}`;
}

export function showConnection(connection: Connection): void {
  document.body.dataset.connection = connection.state;
  byId("badge").textContent = BADGES[connection.state];
  byId("notice").textContent = describe(connection);
}

export function showMissingWebGl(): void {
  byId("no-webgl").hidden = false;
  byId("views").hidden = true;
}

function describe(connection: Connection): string {
  switch (connection.state) {
    case "connecting":
      return "Connecting to the world…";
    case "live":
      return "";
    case "ended":
      return "The run has ended. This is its last moment.";
    case "lost":
      return `No connection: ${connection.reason}. Trying again…`;
  }
}
