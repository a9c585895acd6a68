import { readParts } from "../../userdata/check";
import type { ResourceRule } from "./support/rule";
import { findSecrets } from "./support/secrets";
import { judgeUserData, type Remark, USER_DATA_TYPES } from "./support/user-data";

const FIX =
  "Rotate it, and fetch it at boot from Secrets Manager or Parameter Store, or pass it through Ec2Host's `secrets`.";

async function secretsIn(bytes: Buffer | string): Promise<Remark[]> {
  const parts = readParts(bytes);
  const isBare = parts[0]?.text === bytes.toString();
  const remarks: Remark[] = [];
  for (const { number, text } of parts) {
    for (const { line, kind } of await findSecrets(text)) {
      const problem = `This looks like ${kind}. Anyone who may describe the host can read user data, even if it is a Pulumi secret.`;
      remarks.push({ ...(isBare ? { line } : { part: { number, line } }), problem, fix: FIX });
    }
  }
  return remarks;
}

export const noSecretsInUserData: ResourceRule = {
  name: "no-secrets-in-user-data",
  description: "User data must not hold keys, tokens or passwords.",
  defaultLevel: "advisory",
  types: USER_DATA_TYPES,
  check: (resource) => judgeUserData(resource, (data) => data.once(secretsIn)),
};
