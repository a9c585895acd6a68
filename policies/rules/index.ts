import { cloudConfigSchema } from "./cloud-config-schema";
import { encryptedVolumes } from "./encrypted-volumes";
import { noInlineBlockDevices } from "./no-inline-block-devices";
import { noSecretsInUserData } from "./no-secrets-in-user-data";
import { replaceOnUserDataChange } from "./replace-on-user-data-change";
import { requireImdsv2 } from "./require-imdsv2";
import { safeVolumeAttachment } from "./safe-volume-attachment";
import { type Config, readConfig } from "./support/config";
import type { Rule } from "./support/rule";
import { validUserData } from "./valid-user-data";

export type { Config, ConfiguredRule } from "./support/config";
export { evaluateStack, type RuleFinding } from "./support/evaluate";
export type { Exemption } from "./support/exemptions";
export type { Level, Resource, ResourceOptions, Rule, UncheckedCause } from "./support/rule";

export const rules: readonly Rule[] = [
  validUserData,
  replaceOnUserDataChange,
  noInlineBlockDevices,
  cloudConfigSchema,
  noSecretsInUserData,
  safeVolumeAttachment,
  encryptedVolumes,
  requireImdsv2,
];

/** The type tokens that any rule reads. Resources of other types can be left out of `evaluateStack`. */
export const checkedTypes: ReadonlySet<string> = new Set(rules.flatMap((rule) => [...rule.types]));

/** Reads the parsed JSON of the pack's config file; `{}` gives the defaults. Do not use the config if there are errors. */
export function parseConfig(json: unknown, now: Date = new Date()): { config: Config; errors: string[] } {
  return readConfig(rules, json, now);
}
