// The settings that can change during a run, with the ranges of their sliders. A value beyond a range can be typed.

import { formatLimit } from "./refusals";

export type SettingValues = Partial<Record<string, string>>;

export interface SliderSpec {
  /** The setting's key without its group's prefix. */
  key: string;
  label: string;
  min: number;
  max: number;
  step: number;
}

export interface SliderGroup {
  title: string;
  sliders: SliderSpec[];
}

const slider = (key: string, label: string, max: number, step: number, min = 0): SliderSpec => ({
  key,
  label,
  min,
  max,
  step,
});

/** Within `species.NAME.flock`. */
export const FLOCK_GROUPS: SliderGroup[] = [
  {
    title: "Flocking",
    sliders: [
      slider("separation_weight", "Separation", 20, 0.1),
      slider("alignment_weight", "Alignment", 6, 0.05),
      slider("cohesion_weight", "Cohesion", 4, 0.05),
      slider("noise", "Noise", 30, 0.1),
      slider("perception", "Perception", 30, 0.5, 0.5),
      slider("max_speed", "Top speed", 20, 0.5, 0.5),
    ],
  },
  {
    title: "Senses and limits",
    sliders: [
      slider("view_degrees", "Angle of view", 360, 5),
      slider("nearest", "Nearest only", 32, 1),
      slider("separation_radius", "Personal space", 15, 0.1),
      slider("min_speed", "Least speed", 20, 0.5),
      slider("max_acceleration", "Acceleration", 60, 0.5),
    ],
  },
  {
    title: "Course and height",
    sliders: [
      slider("goal_weight", "Goal", 5, 0.05),
      slider("cruise_weight", "Cruise", 5, 0.05),
      slider("wheel_weight", "Wheeling", 10, 0.1),
      slider("min_height", "Least height", 60, 1),
      slider("max_height", "Most height", 80, 1),
      slider("height_weight", "Keep height", 20, 0.1),
    ],
  },
  {
    title: "Danger",
    sliders: [
      slider("flee_weight", "Flee", 50, 0.5),
      slider("flee_radius", "Flee within", 40, 0.5),
      slider("attack_weight", "Attack", 10, 0.1),
      slider("obstacle_weight", "Obstacles", 100, 1),
      slider("look_ahead", "Look ahead", 30, 0.5),
      slider("probe_radius", "Clearance", 3, 0.1),
      slider("border_weight", "Borders", 30, 0.5),
      slider("border_margin", "Border margin", 100, 1),
    ],
  },
];

/** For boids only. An animal that flies has other keys for these settings. */
export const BOID_GROUP: SliderGroup = {
  title: "Fatigue and kills",
  sliders: [
    slider("fatigue_rate", "Fatigue rate", 0.1, 0.001),
    slider("recovery_rate", "Recovery rate", 0.5, 0.01),
    slider("landing_fatigue", "Lands at", 1, 0.01),
    slider("take_off_fatigue", "Takes off at", 1, 0.01),
    slider("descent_weight", "Descent", 20, 0.5),
    slider("catch_distance", "Catches within", 3, 0.05),
  ],
};

/** Within `sky`. */
export const WIND_GROUP: SliderGroup = {
  title: "Wind",
  sliders: [
    slider("wind.velocity.0", "To the east", 10, 0.1, -10),
    slider("wind.velocity.2", "To the north", 10, 0.1, -10),
    slider("wind.velocity.1", "Upwards", 5, 0.1, -5),
    slider("wind.gust_speed", "Gusts", 10, 0.1),
    slider("wind.gust_size", "Gust size", 400, 5, 5),
    slider("wind.gust_seconds", "Gust period", 120, 1, 1),
  ],
};

export const VICSEK_GROUP: SliderGroup = {
  title: "Vicsek's rule",
  sliders: [
    slider("vicsek.noise", "Noise η", 6.3, 0.05),
    slider("vicsek.radius", "Radius", 5, 0.05, 0.05),
    slider("vicsek.speed", "Speed", 3, 0.05, 0.05),
  ],
};

const SLIDERS = [...FLOCK_GROUPS, BOID_GROUP, WIND_GROUP, VICSEK_GROUP].flatMap(({ sliders }) => sliders);

/** In each pair, the server refuses a first value that is greater than the second. */
const ORDERED = [
  ["min_speed", "max_speed"],
  ["min_height", "max_height"],
  ["take_off_fatigue", "landing_fatigue"],
];

const PREFIX = /^(sky|species\.[^.]+\.flock)\./;

export function labelOf(setting: string): string | undefined {
  return SLIDERS.find(({ key }) => key === setting.replace(PREFIX, ""))?.label;
}

/** The limit that another setting puts on this one, if `value` is beyond it. */
export function limitOn(
  setting: string,
  value: number,
  values: SettingValues,
): { limit: number; message: string } | undefined {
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
    message: `“${name}” cannot be ${isLower ? "more" : "less"} than “${otherName}”, which is ${formatLimit(limit)}.`,
  };
}

export const NEIGHBOUR_SEARCHES = ["grid", "quadtree", "kd-tree"];

const WIND = "sky.wind.velocity";

export const unquoted = (word: string | undefined) => word?.replace(/^["']|["']$/g, "") ?? "";

/** Rounds away the extra digits that a 32-bit setting gets when it is written as a 64-bit number. */
export const numberOf = (text: string | undefined) => Number(Number(text).toPrecision(7));

/** The species that a `flock` table steers, and whether each is a boid. */
export function flockingSpecies(
  values: SettingValues,
  species: string[],
): { name: string; isBoid: boolean }[] {
  const keys = Object.keys(values);
  const has = (name: string, table: string) =>
    keys.some((key) => key.startsWith(`species.${name}.${table}.`));
  const boidsHeedIt = unquoted(values["sky.rule"]) === "reynolds";
  return species
    .map((name) => ({ name, isBoid: has(name, "boid") }))
    .filter(({ name, isBoid }) => (isBoid ? boidsHeedIt : has(name, "flight")));
}

/** Builds `SetRequest.changes`. The server takes the wind only as a whole vector. */
export function changesFor(keys: string[], values: SettingValues): string[] {
  const whole = new Set(keys.map((key) => (key.startsWith(`${WIND}.`) ? WIND : key)));
  const wind = () => `[${[0, 1, 2].map((axis) => values[`${WIND}.${axis}`] ?? 0).join()}]`;
  return [...whole].map((key) => `${key}=${key === WIND ? wind() : (values[key] ?? "")}`);
}
