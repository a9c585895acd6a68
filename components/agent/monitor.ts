import { setTimeout } from "node:timers/promises";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { stateOf } from "../lookups/instances";
import { type Component, refuse } from "../refusal";
import { decodeReport } from "./protocol";
import type { Monitor } from "./wait";

/** Reaches a host through the provider's own lookups, so that credentials, role and region are the stack's. */
export function monitorOf(host: Component, documentName: string, instanceId: string): Monitor {
  const { parent } = host;
  return {
    read: async () => decodeReport(await readParameter(host, documentName)),
    state: () => stateOf(host, instanceId),
    print: (text) => pulumi.log.info(text, parent),
    status: (text) => pulumi.log.info(text, parent, undefined, true),
    warn: (text) => pulumi.log.warn(text, parent),
    fail: (refusal) => refuse(host, refusal),
    now: () => performance.now() / 1000,
    sleep: (seconds) => setTimeout(seconds * 1000),
  };
}

export async function readParameter({ parent }: Component, name: string): Promise<string> {
  return (await aws.ssm.getParameter({ name }, { parent })).insecureValue;
}
