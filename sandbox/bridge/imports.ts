/** The inputs that pulumi-aws makes up for an imported resource. `ignoreChanges` copies from them. */
import { DEFAULTS, nameOf } from "./convert";
import { defaultOf, probedBlock } from "./defaults";
import { type Fields, fieldsWithin } from "./schema";
import type { Diagnostic } from "./terraform";
import { type Bag, isBag, isBlank, reveal, type Value } from "./values";

/** Leaves out an optional value that equals its default or, if it has no default, is empty. */
export function importedInputs(fields: Fields, outputs: Bag, probe: Bag): Bag {
  const entries = Object.entries(fields).flatMap(([key, field]) => {
    const name = nameOf(key, field);
    const [output, inner] = [outputs[name], fieldsWithin(field.type)];
    if (output === undefined || !field.settable || key === "id") return [];
    const extract = (part: Value): Value => {
      if (Array.isArray(part)) return part.map(extract);
      return inner && isBag(part) ? importedInputs(inner, part, probedBlock(probe[name])) : part;
    };
    const value = field.sensitive ? output : extract(output);
    const [plain, fallback] = [reveal(value), defaultOf(field, probe[name])];
    const isEmpty = isBag(plain) ? Object.keys(plain).every((each) => each === DEFAULTS) : isBlank(plain);
    return field.required || !(fallback === undefined ? isEmpty : plain === fallback) ? [[name, value]] : [];
  });
  return { ...Object.fromEntries(entries), [DEFAULTS]: [] };
}

/** Of two inputs that conflict, drops the later in the alphabet. Then drops computed ones that the provider refuses. */
export async function withoutInvalid(
  fields: Fields,
  inputs: Bag,
  validate: (inputs: Bag) => Promise<Diagnostic[]>,
): Promise<Bag> {
  const named = (key: string): string => nameOf(key, fields[key]);
  const without = (names: string[]): Bag =>
    Object.fromEntries(Object.entries(inputs).filter(([name]) => !names.includes(name)));
  const refused = (await validate(inputs)).flatMap(({ attribute, detail }) => {
    const key = attribute?.steps.length === 1 && attribute.steps[0]?.attributeName;
    return key ? [{ key, rival: /conflicts with (\w+)$/.exec(detail)?.[1] }] : [];
  });
  const losers = refused.filter(({ key, rival }) => rival && named(rival) < named(key)).map(({ key }) => named(key));
  if (losers.length > 0) return withoutInvalid(fields, without(losers.sort().slice(0, 1)), validate);
  return without(refused.filter(({ key }) => fields[key]?.computed).map(({ key }) => named(key)));
}
