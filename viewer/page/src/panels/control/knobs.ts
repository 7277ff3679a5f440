// The settings that can change during a run, with the ranges of their sliders. A value beyond a range can be typed.

import { formatLimit } from "./refusals";

export type Values = Partial<Record<string, string>>;

export interface Knob {
  /** The setting's key without its group's prefix. */
  key: string;
  label: string;
  least: number;
  most: number;
  step: number;
}

export interface KnobGroup {
  title: string;
  knobs: Knob[];
}

const knob = (key: string, label: string, most: number, step: number, least = 0): Knob => ({
  key,
  label,
  least,
  most,
  step,
});

/** Within `species.NAME.flock`. */
export const FLOCK_GROUPS: KnobGroup[] = [
  {
    title: "Flocking",
    knobs: [
      knob("separation_weight", "Separation", 20, 0.1),
      knob("alignment_weight", "Alignment", 6, 0.05),
      knob("cohesion_weight", "Cohesion", 4, 0.05),
      knob("noise", "Noise", 30, 0.1),
      knob("perception", "Perception", 30, 0.5, 0.5),
      knob("max_speed", "Top speed", 20, 0.5, 0.5),
    ],
  },
  {
    title: "Senses and limits",
    knobs: [
      knob("view_degrees", "Angle of view", 360, 5),
      knob("nearest", "Nearest only", 32, 1),
      knob("separation_radius", "Personal space", 15, 0.1),
      knob("min_speed", "Least speed", 20, 0.5),
      knob("max_acceleration", "Acceleration", 60, 0.5),
    ],
  },
  {
    title: "Course and height",
    knobs: [
      knob("goal_weight", "Goal", 5, 0.05),
      knob("cruise_weight", "Cruise", 5, 0.05),
      knob("wheel_weight", "Wheeling", 10, 0.1),
      knob("min_height", "Least height", 60, 1),
      knob("max_height", "Most height", 80, 1),
      knob("height_weight", "Keep height", 20, 0.1),
    ],
  },
  {
    title: "Danger",
    knobs: [
      knob("flee_weight", "Flee", 50, 0.5),
      knob("flee_radius", "Flee within", 40, 0.5),
      knob("attack_weight", "Attack", 10, 0.1),
      knob("obstacle_weight", "Obstacles", 100, 1),
      knob("look_ahead", "Look ahead", 30, 0.5),
      knob("probe_radius", "Clearance", 3, 0.1),
      knob("border_weight", "Borders", 30, 0.5),
      knob("border_margin", "Border margin", 100, 1),
    ],
  },
];

/** For boids only. An animal that flies has other keys for these settings. */
export const BOID_GROUP: KnobGroup = {
  title: "Fatigue and kills",
  knobs: [
    knob("fatigue_rate", "Fatigue rate", 0.1, 0.001),
    knob("recovery_rate", "Recovery rate", 0.5, 0.01),
    knob("landing_fatigue", "Lands at", 1, 0.01),
    knob("take_off_fatigue", "Takes off at", 1, 0.01),
    knob("descent_weight", "Descent", 20, 0.5),
    knob("catch_distance", "Catches within", 3, 0.05),
  ],
};

/** Within `sky`. */
export const WIND_GROUP: KnobGroup = {
  title: "Wind",
  knobs: [
    knob("wind.velocity.0", "To the east", 10, 0.1, -10),
    knob("wind.velocity.2", "To the north", 10, 0.1, -10),
    knob("wind.velocity.1", "Upwards", 5, 0.1, -5),
    knob("wind.gust_speed", "Gusts", 10, 0.1),
    knob("wind.gust_size", "Gust size", 400, 5, 5),
    knob("wind.gust_seconds", "Gust period", 120, 1, 1),
  ],
};

export const VICSEK_GROUP: KnobGroup = {
  title: "Vicsek's rule",
  knobs: [
    knob("vicsek.noise", "Noise η", 6.3, 0.05),
    knob("vicsek.radius", "Radius", 5, 0.05, 0.05),
    knob("vicsek.speed", "Speed", 3, 0.05, 0.05),
  ],
};

const KNOBS = [...FLOCK_GROUPS, BOID_GROUP, WIND_GROUP, VICSEK_GROUP].flatMap(({ knobs }) => knobs);

/** In each pair, the server refuses a first value that is greater than the second. */
const ORDERED = [
  ["min_speed", "max_speed"],
  ["min_height", "max_height"],
  ["take_off_fatigue", "landing_fatigue"],
];

const PREFIX = /^(sky|species\.[^.]+\.flock)\./;

export function labelOf(setting: string): string | undefined {
  return KNOBS.find(({ key }) => key === setting.replace(PREFIX, ""))?.label;
}

/** The limit that another setting puts on this one, if `value` is beyond it. */
export function limitOn(
  setting: string,
  value: number,
  values: Values,
): { limit: number; words: string } | undefined {
  const prefix = PREFIX.exec(setting)?.[0] ?? "";
  const pair = ORDERED.map((keys) => keys.map((key) => prefix + key)).find((keys) => keys.includes(setting));
  if (!pair) return undefined;
  const isLower = pair[0] === setting;
  const other = pair[isLower ? 1 : 0];
  const limit = numberOf(values[other]);
  const isBeyond = isLower ? value > limit : value < limit;
  if (!isBeyond) return undefined;
  const [name, otherName] = [setting, other].map((key) => labelOf(key) ?? key);
  return {
    limit,
    words: `“${name}” cannot be ${isLower ? "more" : "less"} than “${otherName}”, which is ${formatLimit(limit)}.`,
  };
}

export const SEARCHES = ["grid", "quadtree", "kd-tree"];

const WIND = "sky.wind.velocity";

export const unquoted = (word: string | undefined) => word?.replace(/^["']|["']$/g, "") ?? "";

/** Rounds away the extra digits that a 32-bit setting gets when it is written as a 64-bit number. */
export const numberOf = (text: string | undefined) => Number(Number(text).toPrecision(7));

/** The species that a `flock` table steers, and whether each is a boid. */
export function steered(values: Values, species: string[]): { name: string; isBoid: boolean }[] {
  const keys = Object.keys(values);
  const has = (name: string, table: string) =>
    keys.some((key) => key.startsWith(`species.${name}.${table}.`));
  const boidsHeedIt = unquoted(values["sky.rule"]) === "reynolds";
  return species
    .map((name) => ({ name, isBoid: has(name, "boid") }))
    .filter(({ name, isBoid }) => (isBoid ? boidsHeedIt : has(name, "flight")));
}

/** Builds `SetRequest.changes`. The server takes the wind only as a whole vector. */
export function changesFor(keys: string[], values: Values): string[] {
  const whole = new Set(keys.map((key) => (key.startsWith(`${WIND}.`) ? WIND : key)));
  const wind = () => `[${[0, 1, 2].map((axis) => values[`${WIND}.${axis}`] ?? 0).join()}]`;
  return [...whole].map((key) => `${key}=${key === WIND ? wind() : (values[key] ?? "")}`);
}
