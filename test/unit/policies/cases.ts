import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { evaluateStack, parseConfig } from "../../../policies/rules";

export const INSTANCE = "aws:ec2/instance:Instance";
export const SPOT = "aws:ec2/spotInstanceRequest:SpotInstanceRequest";
export const TEMPLATE = "aws:ec2/launchTemplate:LaunchTemplate";
export const CONFIGURATION = "aws:ec2/launchConfiguration:LaunchConfiguration";
export const FLEET = "aws:ec2/spotFleetRequest:SpotFleetRequest";
export const GROUP = "aws:autoscaling/group:Group";
export const VOLUME = "aws:ebs/volume:Volume";
export const ATTACHMENT = "aws:ec2/volumeAttachment:VolumeAttachment";
export const NATIVE_INSTANCE = "aws-native:ec2:Instance";

export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
const SECRET = { "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270" };
export const ENCRYPTED = { ...SECRET, ciphertext: "v1:AAAA" };
export const shownSecret = (value) => ({ ...SECRET, plaintext: JSON.stringify(value) });

/** A word for user data to carry. No message may repeat it. */
export const CANARY = "canary";
export const SCRIPT = `#!/bin/bash\necho ${CANARY}\n`;
export const TABBED = `#cloud-config\npackages:\n  - ${CANARY}\n\t- podman\n`;

export const base64 = (data) => Buffer.from(data).toString("base64");
export const gzipped = (text) => base64(gzipSync(text));
export const multipart = (...parts) =>
  `MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="B"\n\n${parts
    .map(([type, body, headers = ""]) => `--B\nContent-Type: ${type}\n${headers}\n${body}\n`)
    .join("")}--B--\n`;

export function resource({ type = INSTANCE, name = "web", parent = "", props = {}, options = {}, ...rest } = {}) {
  return { type, name, urn: `urn:pulumi:dev::shop::${parent}${type}::${name}`, props, options, ...rest };
}

export async function findings(resources, settings = {}, now = new Date()) {
  const { config, errors } = parseConfig(settings, now);
  assert.deepEqual(errors, []);
  return evaluateStack(resources, config);
}

/**
 * Each case is a resource, or has `resources`. `valid` ones give nothing; `invalid` ones give violations at `path`,
 * whose messages match `says`; `unchecked` ones give one notice with that `cause`.
 */
export function ruleCases(rule, { valid, invalid, unchecked }) {
  const run = async (row) => {
    const found = await findings(row.resources ?? [resource(row)], { all: "disabled", [rule]: "mandatory" });
    for (const { message } of found) assert.ok(!message.toLowerCase().includes(CANARY), message);
    if (row.says) assert.match(found.map(({ message }) => message).join("\n"), row.says);
    return found.map(({ path, level, unchecked }) => [path, level, unchecked]);
  };
  describe(rule, () => {
    for (const row of valid) it(`passes ${row.why}`, async () => assert.deepEqual(await run(row), []));
    for (const row of invalid) {
      const expected = [row.path].flat().map((path) => [path, "mandatory", undefined]);
      it(`fails ${row.why}`, async () => assert.deepEqual(await run(row), expected));
    }
    for (const row of unchecked) {
      const expected = [[row.path, "advisory", row.cause]];
      it(`leaves unchecked ${row.why}`, async () => assert.deepEqual(await run(row), expected));
    }
  });
}

/** The rows that every rule on user data shares. */
export const HIDDEN_USER_DATA = [
  { why: "unknown user data", props: { userData: UNKNOWN }, path: "userData", cause: "unknown" },
  { why: "encrypted user data", props: { userDataBase64: ENCRYPTED }, path: "userDataBase64", cause: "encrypted" },
  {
    why: "an unknown list",
    type: FLEET,
    props: { launchSpecifications: UNKNOWN },
    path: "launchSpecifications",
    cause: "unknown",
  },
  { why: "the hash that an import leaves", props: { userData: "a1".repeat(20) }, path: "userData", cause: "invisible" },
];
