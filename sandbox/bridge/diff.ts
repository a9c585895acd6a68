import { equivalent, nameOf } from "./convert";
import type { Path } from "./paths";
import type { Fields, Type } from "./schema";
import type { AttributePath } from "./terraform";
import { type Bag, isBag, isBlank, UNKNOWN, type Value } from "./values";

export interface Difference {
  readonly path: Path;
  readonly kind: "ADD" | "DELETE" | "UPDATE";
  readonly replaces: boolean;
}

export interface Planned {
  readonly prior: Bag | null;
  readonly config: Bag;
  readonly planned: Bag;
  readonly requiresReplace: AttributePath[];
}

/** One place in a resource: its path on either side, and its value before, as configured and as planned. */
interface Place {
  readonly path: Path;
  readonly terraformPath: Path;
  readonly before: Value;
  readonly config: Value;
  readonly after: Value;
}

/** What a plan changes, down to the properties of blocks and the keys of maps. */
export function differences(fields: Fields, { prior, config, planned, requiresReplace }: Planned): Difference[] {
  const root: Place = { path: [], terraformPath: [], before: prior, config, after: planned };
  const triggers = requiresReplace.map(({ steps }) =>
    steps.map((step) => step.attributeName ?? step.elementKeyString ?? step.elementKeyInt),
  );
  const overlaps = (path: Path): boolean =>
    triggers.some((trigger) => trigger.every((step, i) => i >= path.length || step === path[i]));
  const all = changedPlaces({ kind: "object", fields }, root).filter(({ path }) => path[0] !== "id");
  // What the provider will merely compute again is no reason of its own, unless there is no other.
  const caused = all.filter((place) => place.after !== UNKNOWN || !isBlank(place.config));
  const replaces = (place: Place): boolean => overlaps(place.terraformPath);
  const shown = caused.length === 0 || (all.some(replaces) && !caused.some(replaces)) ? all : caused;
  return shown.map((place) => ({ path: place.path, kind: kindOf(place), replaces: replaces(place) }));
}

function kindOf({ before, after }: Place): Difference["kind"] {
  if (before === null) return "ADD";
  return after === null ? "DELETE" : "UPDATE";
}

function changedPlaces(type: Type, place: Place, flattened = false): Place[] {
  const { before, after } = place;
  if (type.kind === "map" && after !== UNKNOWN) {
    const keys = Object.keys({ ...(before as Bag), ...(after as Bag) });
    const entries = keys.map((key) => child(place, key, key));
    return entries.filter((entry) => JSON.stringify(entry.before) !== JSON.stringify(entry.after));
  }
  if (type.kind === "object" && isBag(before) && isBag(after)) {
    return Object.entries(type.fields).flatMap(([key, field]) =>
      changedPlaces(field.type, child(place, key, nameOf(key, field)), field.flattened),
    );
  }
  if ("element" in type && Array.isArray(before) && Array.isArray(after)) {
    const indexes = Array.from({ length: Math.max(before.length, after.length) }, (_, index) => index);
    const elements = indexes.map((index) => child(place, index, flattened ? undefined : index));
    if (type.kind === "list") return elements.flatMap((element) => changedPlaces(type.element, element));
    const unmatched = (value: Value, others: Value[]): Value =>
      others.some((other) => equivalent(value, other)) ? null : value;
    return elements
      .map((element) => ({
        ...element,
        terraformPath: place.terraformPath, // a set's elements have no address there
        before: unmatched(element.before, after),
        after: unmatched(element.after, before),
      }))
      .filter((element) => element.before !== null || element.after !== null);
  }
  return equivalent(before, after) ? [] : [place];
}

function child(place: Place, key: string | number, name: string | number | undefined): Place {
  const at = (value: Value): Value => (value === UNKNOWN ? value : ((value as Bag | null)?.[key] ?? null));
  return {
    path: name === undefined ? place.path : [...place.path, name],
    terraformPath: [...place.terraformPath, key],
    before: at(place.before),
    config: at(place.config),
    after: at(place.after),
  };
}
