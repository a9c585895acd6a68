export const INSTANCE = "aws:ec2/instance:Instance";

export function urn(name: string, stack = "prod", type = INSTANCE) {
  return `urn:pulumi:${stack}::shop::${type}::${name}`;
}

/** The state of an instance that breaks no rule, unless `inputs` make it. */
export function instance(name: string, inputs = {}, stack = "prod") {
  const safe = { metadataOptions: { httpTokens: "required" }, rootBlockDevice: { encrypted: true } };
  return { urn: urn(name, stack), type: INSTANCE, inputs: { ...safe, userDataReplaceOnChange: true, ...inputs } };
}

export function exported(...resources: unknown[]) {
  return { version: 3, deployment: { resources } };
}

export function secret(envelope: { ciphertext: string } | { plaintext: string }) {
  return { "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", ...envelope };
}

export const INLINE_DISK = { ebsBlockDevices: [{ deviceName: "/dev/sdf", encrypted: true }] };
export const IMDS_V1 = { metadataOptions: { httpTokens: "optional" } };
