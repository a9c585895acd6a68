import { quote } from "shlex";
import { type Refusal, refusal } from "./refusal";
import { type Autonaming, forcesDeleteFirst } from "./sdk/autonaming";

/** The children that a host must be able to replace while the old one is still there. */
const CREATED_FIRST = [
  "aws:ec2/instance:Instance",
  "aws:ebs/volume:Volume",
  "aws:ssm/parameter:Parameter",
  "aws:iam/rolePolicy:RolePolicy",
];

/** What is wrong with the stack's `pulumi:autonaming`, for an update that replaces one of those. */
export function autonamingRefusals(config: Autonaming): Refusal[] {
  const types = CREATED_FIRST.filter((type) => forcesDeleteFirst(config, type));
  if (types.length === 0) return [];
  const path = (type: string): string => quote(`pulumi:autonaming.providers.aws.resources["${type}"].mode`);
  return [
    refusal(
      "autonaming",
      "pulumi:autonaming gives names with no random part, so Pulumi deletes each resource before it makes the replacement. A host cannot be replaced or lose a volume safely that way. These commands exempt the types that matter, and rename nothing:",
      ...types.map((type) => `  pulumi config set --path ${path(type)} default`),
    ),
  ];
}
