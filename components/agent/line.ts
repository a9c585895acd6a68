import { setTimeout } from "node:timers/promises";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { HostContext } from "../context";
import { refuse } from "../refusal";
import { decodeReport } from "./protocol";
import type { Line } from "./wait";

/** Reaches a host through the provider's own lookups, so that credentials, role and region are the stack's. */
export function lineTo(host: HostContext, parameterName: string, instanceId: string): Line {
  const { parent } = host;
  const isIn = async (instanceStateNames: string[]) => {
    const filters = [{ name: "instance-id", values: [instanceId] }];
    const { ids } = await aws.ec2.getInstances({ filters, instanceStateNames }, { parent });
    return ids.length > 0;
  };
  return {
    async read() {
      const { insecureValue } = await aws.ssm.getParameter({ name: parameterName }, { parent });
      return decodeReport(insecureValue);
    },
    async state() {
      if (await isIn(["pending", "running"])) return "running";
      return (await isIn(["stopping", "stopped"])) ? "stopped" : "terminated";
    },
    print: (text) => pulumi.log.info(text, parent),
    warn: (text) => pulumi.log.warn(text, parent),
    fail: (text) => refuse(host, text),
    now: () => performance.now() / 1000,
    sleep: (seconds) => setTimeout(seconds * 1000),
  };
}
