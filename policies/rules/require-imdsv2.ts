import { Field } from "./support/field";
import { hostTypeOf, hostTypesWith, usesLaunchTemplate } from "./support/host-types";
import type { Problem, Resource, ResourceRule } from "./support/rule";

export const requireImdsv2: ResourceRule = {
  name: "require-imdsv2",
  description: "The instance metadata service must demand session tokens (IMDSv2).",
  defaultLevel: "advisory",
  types: new Set(hostTypesWith((host) => host.metadataOptions)),
  check: (resource) =>
    Field.inputsOf(resource)
      .select(hostTypeOf(resource).metadataOptions ?? "")
      .flatMap((options) => checkOptions(resource, options)),
};

function checkOptions(resource: Resource, options: Field): Problem[] {
  const tokens = options.get("httpTokens");
  const endpoint = options.get("httpEndpoint");
  if (tokens.value === "required" || endpoint.value === "disabled") return [];
  if (!tokens.isSet && usesLaunchTemplate(resource)) return [];
  const hidden = [tokens, endpoint].find((field) => field.hidden);
  if (hidden) return [hidden.unchecked()];
  const message =
    `${tokens.path} is not "required", so a forged request through a program on the host may read its role's credentials and its user data. ` +
    'Set it to "required".';
  return [{ path: tokens.path, message }];
}
