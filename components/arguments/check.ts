import * as pulumi from "@pulumi/pulumi";
import { agentProblems } from "../agent/validate";
import type { Declaration, Host } from "../host";
import { type Lookups, lookUpArguments } from "../lookups/arguments";
import { ruleProblems } from "../network/rules";
import { type Refusal, refusalIf, refuseIfAny } from "../refusal";
import { currentOperation } from "../sdk/operation";
import { type Maybe, resolved } from "../sdk/unknown";
import { volumeProblems, wantedVolumes } from "../volumes/wanted";
import { conflicts } from "./conflicts";
import { type RenderedUserData, renderUserData, secretsInUserData } from "./user-data";
import { type Given, readArguments, type Values } from "./values";

/** A host whose arguments are good. */
export interface CheckedHost extends Host {
  readonly lookups: Lookups;
  readonly userData: Maybe<RenderedUserData>;
  readonly userDataIsSecret: boolean;
  /** Whether any argument is secret, apart from the user data and `secrets`. */
  readonly hasSecretSetting: boolean;
}

const SECRET_IN_COMMAND =
  "readyWhen holds a Pulumi secret, and the host's SSM document is not secret. Put it in secrets, and read /run/ec2-host/secrets/NAME.";

/** Refuses bad arguments, all at once, and changes nothing. */
export async function checkArguments(declaration: Declaration): Promise<CheckedHost> {
  const { name, parent, args } = declaration;
  const [plain, urn, operation] = await Promise.all([resolved(args), resolved(parent.urn), currentOperation()]);
  const { given, values, problems } = readArguments(plain);
  const host: Host = { ...declaration, urn: urn as string, operation, given, values };
  const [rendered, secrets, { lookups, refusals }, userDataIsSecret, commandIsSecret, hasSecretSetting] =
    await Promise.all([
      renderUserData(values),
      secretsInUserData(args, values),
      lookUpArguments(host, wantedVolumes(values)),
      pulumi.isSecret(pulumi.output(args.userData)),
      pulumi.isSecret(pulumi.output(args.readyWhen)),
      pulumi.isSecret(pulumi.output({ ...args, userData: undefined, secrets: undefined })),
    ]);
  for (const warning of [...secrets.warnings, ...rendered.warnings]) void pulumi.log.warn(warning, parent);
  refuseIfAny(host, [
    ...problems,
    ...valueProblems(name, given, values),
    ...secrets.problems,
    ...refusalIf(commandIsSecret, "secret-in-command", SECRET_IN_COMMAND),
    ...rendered.problems,
    // What has gone from AWS is no reason to keep a host from being destroyed or refreshed.
    ...(operation === "destroy or refresh" ? [] : refusals),
  ]);
  return { ...host, lookups, userData: rendered.userData, userDataIsSecret, hasSecretSetting };
}

/** What is wrong with arguments that have the right shape, apart from the user data. */
export function valueProblems(name: string, given: Given, values: Values): Refusal[] {
  return [
    ...conflicts(name, given, values),
    ...ruleProblems(values),
    ...volumeProblems(values),
    ...agentProblems(values),
  ];
}
