// What a few typed words mean: an animal's id, a species, a cause of death, or an avatar.

import type { Demise } from "../../../generated/ecotone/v1/explain_pb";
import { formatColour, formatCount, formatDuration } from "../../format";
import type { World } from "../../model/world";
import type { Selection } from "../../state";
import type { DeathFilter } from "../explain";
import { animalName, coatOf, deathWords, flagWords, isFemale } from "../words";

export type Searched = Pick<World, "info" | "scene" | "animals" | "avatars" | "census">;

export interface Match {
  key: string;
  group: string;
  name: string;
  detail: string;
  colour?: string;
  /** What choosing it selects, or the words that it searches for. */
  leadsTo: Selection | string;
  isDead?: boolean;
}

export interface Query {
  text: string;
  id?: number;
  /** Those that the words could begin the name of. */
  species: number[];
  /** Which deaths to list, if any. */
  deaths?: DeathFilter;
  onlyDead: boolean;
}

const MOST_LIVING = 6;
const MOST_AVATARS = 8;

export function parseQuery(typed: string, { info, scene }: Pick<World, "info" | "scene">): Query {
  const text = typed.trim().toLowerCase();
  const id = Number(/(?:^|[\s#])(\d{1,15})$/.exec(text)?.[1]) || undefined;
  const all = text.split(/\s+/).filter(Boolean);
  const cause = scene.causes.find((name) => all.includes(name));
  const words = all.filter((word) => word !== "dead" && word !== cause);
  const onlyDead = words.length < all.length;
  const names = info.species.map(({ name }) => name.toLowerCase());
  const [word] = words;
  const fits = (name: string) =>
    names.includes(word) ? name === word : name.startsWith(word) || [`${name}s`, `${name}es`].includes(word);
  const species = words.length === 1 ? names.flatMap((name, at) => (fits(name) ? [at] : [])) : [];
  const listsDeaths = words.length === 0 || species.length > 0;
  const deaths = listsDeaths
    ? { species: species.length > 0 ? info.species[species[0]].name : undefined, cause }
    : undefined;
  return { text, id, species, deaths, onlyDead };
}

/** All but the dead, of whom only the server knows. */
export function findMatches(query: Query, world: Searched): Match[] {
  const { text, id, species, onlyDead } = query;
  const living = onlyDead
    ? []
    : species.flatMap((at) => oldestIds(world, at, Math.ceil(MOST_LIVING / species.length)));
  return [
    ...(text ? [] : speciesMatches(world)),
    ...avatarMatches(text, world, true),
    ...[...(id ? [id] : []), ...living].map((one) => animalMatch(one, world)),
    ...avatarMatches(text, world, false),
  ];
}

export function deathMatch(death: Demise, { info }: Searched): Match {
  return {
    key: `dead ${death.agent}`,
    group: "Recent deaths",
    name: animalName(death.species, death.agent),
    detail: `${deathWords(death)} · ${formatDuration(Number(death.tick) * info.tickSeconds)}`,
    leadsTo: { kind: "animal", id: Number(death.agent) },
    isDead: true,
  };
}

function speciesMatches({ info, census }: Searched): Match[] {
  return info.species.map((species, at) => ({
    key: `species ${species.name}`,
    group: "Species",
    name: species.name,
    detail: `${formatCount(census?.animals.at(at) ?? 0)} alive`,
    colour: coatOf(species),
    leadsTo: species.name,
  }));
}

/** The lowest ids, which keep the list still while the animals move. */
function oldestIds({ animals }: Searched, species: number, most: number): number[] {
  const ids: number[] = [];
  for (const animal of animals) if (animal.species === species) ids.push(animal.id);
  return [...Float64Array.from(ids).sort().subarray(0, most)];
}

function animalMatch(id: number, { animals, info }: Searched): Match {
  const held = animals.find(id);
  const species = held && info.species.at(held.species);
  return {
    key: `animal ${id}`,
    group: "Animals",
    name: animalName(species?.name, id),
    detail: held ? flagWords(held.flags) : "look it up, living or dead",
    colour: held && coatOf(species, isFemale(held.flags)),
    leadsTo: { kind: "animal", id },
  };
}

/** Either those whose whole name or label was typed, or the others that it fits. */
function avatarMatches(text: string, { avatars, scene }: Searched, exactly: boolean): Match[] {
  const typeOf = (type: number) => scene.avatarTypes.at(type)?.name ?? "avatar";
  return [...avatars]
    .filter(({ name, label, type }) => {
      const names = [name.toLowerCase(), label.toLowerCase()];
      if (text && names.includes(text)) return exactly;
      return !exactly && [...names, typeOf(type).toLowerCase()].some((words) => words.includes(text));
    })
    .slice(0, MOST_AVATARS)
    .map(({ name, label, type, colour }) => ({
      key: `avatar ${name}`,
      group: "Avatars",
      name: label || name,
      detail: label && label !== name ? `${name} · ${typeOf(type)}` : typeOf(type),
      colour: colour === undefined ? undefined : formatColour(colour),
      leadsTo: { kind: "avatar", name },
    }));
}
