// Rewords the server's refusal of a setting, which names keys of a scenario file, with the labels of the panel.

import { capitalised } from "../../format";

export interface Refusal {
  /** The setting at fault, if that is known. */
  key: string | undefined;
  message: string;
}

const GROUPED = new Intl.NumberFormat("en", { maximumFractionDigits: 6 });

export const formatLimit = (limit: number | string) => GROUPED.format(Number(limit));

/** `changes` are those that were sent. `labelOf` gives the name of a key's field, if it has one. */
export function rewordRefusal(
  serverMessage: string,
  changes: string[],
  labelOf: (key: string) => string | undefined,
): Refusal {
  const blamed = changes.find((change) => serverMessage.startsWith(`${change}: `));
  const problem = blamed
    ? serverMessage.slice(blamed.length + 2)
    : serverMessage.replace(/^with these changes, /, "");
  const named = /`([\w.-]+)`/.exec(problem)?.[1];
  const key = named !== undefined && labelOf(named) ? named : blamed?.split("=")[0].trim();
  const label = key === undefined ? undefined : labelOf(key);
  // A key without a field was typed by the user, who therefore knows it.
  if (!label) return { key, message: capitalised(problem) };

  const range = /must be from (-?[\d.]+) to (-?[\d.]+)/.exec(problem);
  if (range && named === key)
    return { key, message: `${label} must be from ${formatLimit(range[1])} to ${formatLimit(range[2])}.` };
  const kind = /expected (a whole number(?: from 0 up)?|a number)/.exec(problem)?.[1];
  if (kind) return { key, message: `${label} must be ${kind}.` };
  if (problem.includes("only on the cpu backend"))
    return { key, message: `${label} cannot change in a world that is computed on a GPU.` };
  const message = problem.replace(/`([\w.-]+)`/g, (_, name: string) => labelOf(name) ?? name);
  return { key, message: `${capitalised(message).replace(/\.$/, "")}.` };
}
