import { isUtf8 } from "node:buffer";
import * as pulumi from "@pulumi/pulumi";
import {
  buildUserData,
  describeProblem,
  isError,
  type PartInput,
  type Problem,
  readFromDisk,
} from "../../userdata/build";
import { EC2_SIZE_LIMIT } from "../../userdata/check/limits";
import { loaderText } from "../agent/bundle";
import type { Ec2HostArgs } from "../args";
import { type Refusal, refusal } from "../refusal";
import { isUnknown, known, knownValues, type Maybe, UNKNOWN } from "../sdk/unknown";
import type { PartValues } from "./nested";
import type { Values } from "./values";

export interface RenderedUserData {
  readonly bytes: Buffer;
  /** Whether it goes into `userDataBase64` rather than `userData`. */
  readonly base64: boolean;
  readonly labels: Readonly<Record<string, string>>;
  readonly beforeVolumes?: readonly string[];
}

export interface UserDataResult {
  readonly userData: Maybe<RenderedUserData>;
  readonly problems: readonly Refusal[];
  readonly warnings: readonly string[];
}

export async function renderUserData(values: Values): Promise<UserDataResult> {
  const { userData: parts, agent } = values;
  if (isUnknown(parts)) return { userData: UNKNOWN, problems: [], warnings: [] };
  const exact = parts.findIndex((part) => known(part)?.verbatim || known(part)?.base64);
  if (exact >= 0) return readVerbatim(parts[exact] as PartValues, exact, parts.length === 1 && !agent);

  const { userData, problems } = await buildUserData(parts.map(toPartInput), {
    loader: agent ? loaderText() : undefined,
  });
  return {
    userData: userData ? { ...userData, bytes: Buffer.from(userData.bytes), base64: userData.gzipped } : UNKNOWN,
    problems: problems.filter(isError).map(toRefusal),
    warnings: problems.filter((problem) => !isError(problem)).map(describeProblem),
  };
}

function toRefusal(problem: Problem): Refusal {
  return { code: problem.code, message: describeProblem(problem).replace(/ \[[\w-]+\]$/, "") };
}

/** A part can be checked while single values in its `vars` and `env` are unknown, but not while its text is. */
function toPartInput(part: Maybe<PartValues>): PartInput | undefined {
  if (isUnknown(part)) return undefined;
  const { vars, env, ...source } = part;
  if (pulumi.containsUnknowns(source) || isUnknown(vars) || isUnknown(env)) return undefined;
  return { ...(source as PartInput), vars: vars && knownValues(vars), env: env && knownValues(env) };
}

/** What has already run on an adopted host is not judged: it could not be changed without replacing the host. */
function readVerbatim({ file, verbatim, base64, ...rest }: PartValues, index: number, alone: boolean): UserDataResult {
  const refuse = (message: string): UserDataResult => {
    return { userData: UNKNOWN, problems: [refusal("bad-argument", `userData[${index}]: ${message}`)], warnings: [] };
  };
  if (!verbatim) return refuse("base64 is only for a verbatim file. Remove it.");
  if (!file || !alone || Object.keys(rest).length > 0) {
    return refuse("verbatim is for one file, with no other part, no vars, no env, and agent: false. Remove it.");
  }
  if (isUnknown(file)) return { userData: UNKNOWN, problems: [], warnings: [] };
  try {
    const bytes = Buffer.from(readFromDisk(file));
    if (bytes.length > EC2_SIZE_LIMIT) return refuse(`EC2 takes ${EC2_SIZE_LIMIT} bytes. Remove verbatim.`);
    return { userData: { bytes, base64: base64 || !isUtf8(bytes), labels: {} }, problems: [], warnings: [] };
  } catch (cause) {
    return refuse((cause as Error).message);
  }
}

export interface SecretsFound {
  readonly problems: Refusal[];
  readonly warnings: string[];
}

export async function secretsInUserData({ userData }: Ec2HostArgs, values: Values): Promise<SecretsFound> {
  const places: [string, unknown][] = Array.isArray(userData)
    ? userData.map((part, index) => [`userData[${index}]`, part])
    : [["userData", userData]];
  const isSecret = await Promise.all(places.map(([, part]) => pulumi.isSecret(pulumi.output(part))));
  const found = places
    .filter((_, index) => isSecret[index])
    .map(([path]) => `${path} holds a Pulumi secret, and anyone who may describe the instance can read user data.`);
  if (values.allowSecretsInUserData) return { problems: [], warnings: found };
  const fix = "Put it in secrets and read /run/ec2-host/secrets/NAME, or set allowSecretsInUserData.";
  return { problems: found.map((cause) => refusal("secret-in-user-data", `${cause} ${fix}`)), warnings: [] };
}
