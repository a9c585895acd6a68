import assert from "node:assert/strict";
import { join } from "node:path";

export const ROOT = join(__dirname, "../../..");

/** A stack of one story of program.js, with a subnet of its own. Its runs take the options of `Stack`. */
export async function story(sandbox, STORY) {
  const { aws } = sandbox;
  const VpcId = (await aws("ec2", "create_vpc", { CidrBlock: "10.0.0.0/16" })).Vpc.VpcId;
  const { Subnet } = await aws("ec2", "create_subnet", {
    VpcId,
    CidrBlock: "10.0.1.0/24",
    AvailabilityZone: "us-east-1a",
  });
  const Name = "/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64";
  const env = { STORY, SUBNET: Subnet.SubnetId, AMI: (await aws("ssm", "get_parameter", { Name })).Parameter.Value };
  const stack = await sandbox.stack({ program: join(__dirname, "program.js") });
  return {
    stack,
    preview: (options = {}) => stack.preview({ ...options, env: { ...env, ...options.env } }),
    up: (options = {}) => stack.up({ ...options, env: { ...env, ...options.env }, skipPreview: true }),
  };
}

export const row = (urn, rule, level) => `${urn.split("::").at(-1)}: ${rule} (${level})`;

/** A run's violations, in order of resource name. None may quote user data. */
export function rows({ violations }) {
  for (const { message } of violations) assert.doesNotMatch(message, /canary/i);
  return violations.map(({ urn, policy, level }) => row(urn, policy, level)).sort();
}
