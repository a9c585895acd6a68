// Where `pulumi:autonaming` gives names with no random part, the engine deletes every resource before it replaces it,
// whatever its `deleteBeforeReplace` says, and even if it has no name.
import * as pulumi from "@pulumi/pulumi";

interface Naming {
  readonly mode?: string;
  readonly pattern?: string;
}

export interface Autonaming extends Naming {
  readonly providers?: { readonly aws?: Naming & { readonly resources?: Readonly<Record<string, Naming>> } };
}

const RANDOM_PART = /\$\{(?:(?:hex|alphanum|string|num)\(\d+\)|uuid)\}/;

export function autonamingConfig(): Autonaming {
  return JSON.parse(pulumi.runtime.getConfig("pulumi:autonaming") ?? "{}");
}

export function forcesDeleteFirst(config: Autonaming, awsType: string): boolean {
  const { aws } = config.providers ?? {};
  const { mode = "default", pattern } = [aws?.resources?.[awsType], aws, config].find(isSet) ?? {};
  return pattern === undefined ? mode !== "default" : !RANDOM_PART.test(pattern);
}

function isSet(naming: Naming | undefined): boolean {
  return (naming?.mode ?? naming?.pattern) !== undefined;
}
