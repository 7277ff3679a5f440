// The names of the protocol's enum values, read from the generated code, so that a new value needs no edit in the page.

/** A generated enum, such as `ActionKind`. TypeScript maps each of its numbers back to the name. */
type ProtocolEnum = Readonly<Partial<Record<number, string>>>;

/** "go to" for `ActionKind.GO_TO`. Undefined for UNSPECIFIED, and for a value that only a newer server knows. */
export function enumName(type: ProtocolEnum, value: number): string | undefined {
  return value === 0 ? undefined : type[value]?.toLowerCase().replaceAll("_", " ");
}

/** Every value but UNSPECIFIED, in rising order. */
export function enumValues<Value extends number>(type: Readonly<Record<string, Value | string>>): Value[] {
  return Object.values(type)
    .filter((value): value is Value => typeof value === "number" && value > 0)
    .sort((a, b) => a - b);
}
