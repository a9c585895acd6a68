import type { Problem, Resource } from "./rule";

/** What the engine sends in a preview for an unknown boolean, number, string, array, asset, archive or object. */
const UNKNOWN_MARKERS: ReadonlySet<unknown> = new Set([
  "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
  "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
  "04da6b54-80e4-46f7-96ec-b56ff0331ba9",
  "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
  "030794c1-ac77-496b-92df-f27374a8bd58",
  "e48ece36-62e2-4504-bad9-02848725956a",
  "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
]);
const SIGNATURE_KEY = "4dabf18193072939515e22adb298388d";
const SECRET_SIGNATURE = "1b47061264138c4ac30d75fd1eb44270";

/** One input and its path. Reading below a hidden field gives that field again, so no read can throw. */
export class Field {
  private constructor(
    readonly path: string,
    readonly value: unknown,
    readonly hidden?: "unknown" | "encrypted",
  ) {}

  static inputsOf(resource: Resource): Field {
    return Field.of("", resource.props);
  }

  private static of(path: string, value: unknown): Field {
    if (typeof value === "string" && value.length === 36 && UNKNOWN_MARKERS.has(value)) {
      return new Field(path, undefined, "unknown");
    }
    if (!isRecord(value) || value[SIGNATURE_KEY] !== SECRET_SIGNATURE) return new Field(path, value);
    try {
      return Field.of(path, JSON.parse(String(value.plaintext)));
    } catch {
      return new Field(path, undefined, "encrypted");
    }
  }

  /** Providers fill state with empty strings and lists, which mean "not set". A hidden value counts as set. */
  get isSet(): boolean {
    if (this.hidden) return true;
    return Array.isArray(this.value) ? this.value.length > 0 : this.value != null && this.value !== "";
  }

  /** Launch templates spell their booleans as strings. */
  get isTrue(): boolean {
    return this.value === true || this.value === "true";
  }

  get(key: string): Field {
    if (this.hidden) return this;
    return Field.of(this.path ? `${this.path}.${key}` : key, isRecord(this.value) ? this.value[key] : undefined);
  }

  /** The fields at a path such as `launchSpecifications[].userData`, where `[]` is every item of a list. */
  select(path: string): Field[] {
    const dot = path.indexOf(".");
    const step = dot < 0 ? path : path.slice(0, dot);
    const fields = step.endsWith("[]") ? this.get(step.slice(0, -2)).items() : [this.get(step)];
    return dot < 0 ? fields : fields.flatMap((field) => field.select(path.slice(dot + 1)));
  }

  /** The problem to report when a rule needs this field and it is hidden. */
  unchecked(): Problem {
    const message =
      this.hidden === "unknown"
        ? `${this.path} is not known during this preview, so it is unchecked. \`pulumi up\` checks it before the resource is changed.`
        : `${this.path} is encrypted in this export, so it is unchecked. Export the stack with --show-secrets to check it.`;
    return { path: this.path, message, unchecked: this.hidden };
  }

  private items(): Field[] {
    if (this.hidden) return [this];
    return Array.isArray(this.value) ? this.value.map((item, index) => Field.of(`${this.path}[${index}]`, item)) : [];
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
