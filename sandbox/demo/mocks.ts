/** What the demo can show with nothing but Node: the resources that the quick start declares. */
import { once } from "node:events";
import path from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { show } from "./stage";

const QUICK_START = path.join(__dirname, "..", "..", "examples", "quick-start");

/** Made-up answers to the host's lookups. Any other finds nothing. */
const LOOKUPS: Record<string, object> = {
  getSubnet: {
    arn: "arn:aws:ec2:us-east-1:123456789012:subnet/subnet-0123456789abcdef0",
    availabilityZone: "us-east-1a",
    cidrBlock: "10.0.0.0/24",
    ownerId: "123456789012",
    region: "us-east-1",
    vpcId: "vpc-0123456789abcdef0",
  },
  getInstanceType: { supportedArchitectures: ["arm64"] },
  getParameter: { value: "ami-0123456789abcdef0" },
};

export async function previewOnMocks(): Promise<void> {
  console.log("\nThe sandbox cannot start, so this is only a preview of examples/quick-start on Pulumi's mocks.");
  console.log("No engine, provider or policy pack runs, and the ids are made up.\n");
  const mocks: pulumi.runtime.Mocks = {
    newResource({ type, name, inputs }) {
      show(`+ ${type} ${name}`);
      return { id: undefined, state: inputs };
    },
    call: ({ token, inputs }) => ({ ids: [], names: [], ...inputs, ...LOOKUPS[token.split(":")[2] ?? ""] }),
  };
  await pulumi.runtime.setMocks(mocks, "quick-start", "demo", true);
  pulumi.runtime.setAllConfig({ "quick-start:subnetId": "subnet-0123456789abcdef0" });
  process.chdir(QUICK_START);
  await pulumi.runtime.runInPulumiStack(async () => require(QUICK_START));
  await once(process, "beforeExit"); // resources go on registering until nothing is left to do
}
