import { setTimeout } from "node:timers/promises";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { stateOf } from "../lookups/instances";
import { lookUp, unlessMissing } from "../lookups/lookup";
import { type Component, refuse } from "../refusal";
import { decodeReport, type Report } from "./protocol";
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

/** Gives nothing if the parameter is missing, or the agent has not written it yet. */
export async function readReport(host: Component, name: string): Promise<Report | undefined> {
  const value = await lookUp(host, "the host's report in Parameter Store", unlessMissing(readParameter(host, name)));
  return decodeReport(value ?? "");
}

async function readParameter({ parent }: Component, name: string): Promise<string> {
  return (await aws.ssm.getParameter({ name }, { parent })).insecureValue;
}
