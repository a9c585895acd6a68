import { checkUserData, FINDINGS } from "../../userdata/check";
import type { ResourceRule } from "./support/rule";
import { type Judge, judgeUserData, USER_DATA_TYPES } from "./support/user-data";

const schemaWarningsIn: Judge = async (data) => {
  const findings = await data.once(checkUserData);
  return findings.filter(({ severity, code }) => severity === "warning" && FINDINGS[code].kind === "schema");
};

export const cloudConfigSchema: ResourceRule = {
  name: "cloud-config-schema",
  description: "A cloud-config must use the keys and values that cloud-init's schema allows.",
  defaultLevel: "advisory",
  types: USER_DATA_TYPES,
  check: (resource) => judgeUserData(resource, schemaWarningsIn),
};
