import type { Finding } from "../../../userdata/check";
import { moveDisksFirst } from "./disks";
import { Field } from "./field";
import { type Encoding, hostTypeOf, hostTypesWith } from "./host-types";
import type { Problem, Resource } from "./rule";

export const USER_DATA_TYPES: ReadonlySet<string> = new Set(hostTypesWith((host) => host.userData));

export interface UserDataField {
  readonly field: Field;
  readonly encoding: Encoding;
}

/** A finding in user data. It never quotes the data. */
export type Remark = Pick<Finding, "line" | "column" | "part" | "problem" | "fix">;

/** Says what a rule has against the bytes that a host gets. */
export type Judge = (data: UserData, encoding: Encoding) => Promise<readonly Remark[]>;

/** Every input of the resource that can hold user data, whether set or not. */
export function userDataFields(resource: Resource): UserDataField[] {
  const inputs = Field.inputsOf(resource);
  const fields: UserDataField[] = [];
  for (const [path, encoding] of Object.entries(hostTypeOf(resource).userData ?? {})) {
    for (const field of inputs.select(path)) fields.push({ field, encoding });
  }
  return fields;
}

/** Runs `judge` on each user data of the resource that can be read, and reports the others as unchecked. */
export async function judgeUserData(resource: Resource, judge: Judge): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const { field, encoding } of userDataFields(resource)) {
    const { path, value } = field;
    if (field.hidden) problems.push(field.unchecked());
    if (typeof value !== "string" || value === "") continue;
    if (SHA1.test(value)) {
      const message = `${path} holds only a hash of the user data, as an import leaves it, so it is unchecked. Put the text in the program.`;
      problems.push({ path, message, unchecked: "invisible" });
      continue;
    }
    for (const remark of await judge(UserData.of(value), encoding)) {
      const message = `${path}${placeOf(remark)}: ${remark.problem} ${remark.fix}${moveDisksFirst(resource)}`;
      problems.push({ path, message });
    }
  }
  return problems;
}

/** Lines count in the part if it is encoded, and otherwise in the whole unpacked text. */
function placeOf(remark: Remark): string {
  const { line, column } = remark.part ?? remark;
  const places = { part: remark.part?.number, line, column };
  return Object.entries(places)
    .map(([name, number]) => (number ? `, ${name} ${number}` : ""))
    .join("");
}

const SHA1 = /^[0-9a-f]{40}$/;
const BASE64 = /^[A-Za-z0-9+/\r\n]*(?:=[\r\n]*){0,2}$/;
/** Enough for the distinct user data of one stack, and a bound on memory over any number of stacks. */
const REMEMBERED = 512;
const recent = new Map<string, UserData>();

/** The value of a user data input. Hosts that share a value share one of these, so it is analysed once. */
export class UserData {
  private readonly results = new Map<unknown, unknown>();
  /** The providers send text that is valid base64 as it is, and EC2 decodes it. Like them, this ignores line breaks. */
  readonly isBase64: boolean;
  private readonly bytes: Buffer | string;

  private constructor(value: string) {
    this.isBase64 = BASE64.test(value) && value.replace(/[\r\n]/g, "").length % 4 === 0;
    this.bytes = this.isBase64 ? Buffer.from(value, "base64") : value;
  }

  static of(value: string): UserData {
    const data = recent.get(value) ?? new UserData(value);
    recent.delete(value);
    recent.set(value, data);
    if (recent.size > REMEMBERED) recent.delete(recent.keys().next().value as string);
    return data;
  }

  /** What `analyse` makes of the bytes that the host gets. */
  once<T>(analyse: (bytes: Buffer | string) => T): T {
    if (!this.results.has(analyse)) this.results.set(analyse, analyse(this.bytes));
    return this.results.get(analyse) as T;
  }
}
