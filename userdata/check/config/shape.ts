export type ShapeType = "string" | "integer" | "number" | "boolean" | "null" | "array" | "object";

/** What cloud-init's schema allows in one place, with its alternatives folded into one. */
export interface Shape {
  /** Absent if any type will do. */
  types?: ShapeType[];
  /** The only strings allowed. */
  choices?: string[];
  items?: Shape;
  nonEmpty?: true;
  keys?: Record<string, Shape>;
  /** The shape of any other key's value, or false if no other key is allowed. */
  otherKeys?: Shape | false;
  required?: string[];
  /** The key to use instead, or true if there is none. */
  deprecated?: string | true;
}
