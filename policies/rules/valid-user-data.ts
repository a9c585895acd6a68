import { checkUserData, type FindingCode } from "../../userdata/check";
import type { ResourceRule } from "./support/rule";
import { type Judge, judgeUserData, USER_DATA_TYPES } from "./support/user-data";

const NOT_BASE64 = {
  problem: "This input takes base64, and the value is not base64, so AWS will refuse it.",
  fix: 'Encode it, as in Buffer.from(text).toString("base64").',
};

/** Lightsail appends user data to a script of its own, so the first line does not matter there. */
const HEADER_FAULTS: FindingCode[] = ["no-header", "misplaced-header", "misspelt-header"];

const errorsIn: Judge = async (data, encoding) => {
  if (encoding === "base64" && !data.isBase64) return [NOT_BASE64];
  const findings = await data.once(checkUserData);
  return findings.filter(
    ({ severity, code }) => severity === "error" && (encoding !== "script" || !HEADER_FAULTS.includes(code)),
  );
};

export const validUserData: ResourceRule = {
  name: "valid-user-data",
  description: "User data must be something that cloud-init runs whole.",
  defaultLevel: "mandatory",
  types: USER_DATA_TYPES,
  check: (resource) => judgeUserData(resource, errorsIn),
};
