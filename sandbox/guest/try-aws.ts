import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import execa from "execa";
import { quote } from "shlex";
import { writeProject } from "../project";
import { destroyStory, STORY_PROGRAM, type StoryStack, tellStory } from "./story";
import { terminal } from "./story/terminal";

async function main(): Promise<void> {
  const region = process.env.AWS_REGION;
  if (!region) throw new Error("Say which region to use, as in: AWS_REGION=eu-west-1 npm run try:aws");
  console.log(describePlan(region));
  if ((await ask('Type "yes" to go ahead: ')) !== "yes") throw new Error("Nothing was created.");
  await execa("pulumi", ["version"]).catch(() => {
    throw new Error("Nothing was created: this needs the pulumi command. See https://www.pulumi.com/docs/install/");
  });

  const folder = mkdtempSync(path.join(os.tmpdir(), "ec2-host-try-"));
  const stack = await createStack(folder, region);
  // Ctrl-C reaches Pulumi too, which stops its update. This process stays, to clean up.
  process.on("SIGINT", () => console.log("\nStopping. What was created is then destroyed."));
  await tellStory(stack, terminal).catch(fail);
  await destroyStory(stack, terminal).catch(() => {
    throw new Error(`Some resources are left, and may cost money. To destroy them, run:\n  ${destroyCommand(folder)}`);
  });
  rmSync(folder, { recursive: true });
  console.log("Nothing is left in the account.");
}

function describePlan(region: string): string {
  const { AWS_ACCESS_KEY_ID, AWS_PROFILE = "default", AWS_ENDPOINT_URL } = process.env;
  const credentials = AWS_ACCESS_KEY_ID ? "the access key in your environment" : `your AWS profile "${AWS_PROFILE}"`;
  return `This boots a host, grows its volume, replaces it, checks that its data is still there, and makes a bad edit.
With ${credentials}, it creates in ${region}${AWS_ENDPOINT_URL ? ` at ${AWS_ENDPOINT_URL}` : ""}:

  - a VPC with a public subnet, a route table, an internet gateway and a security group that lets nothing in
  - three t3.micro instances, two at a time at most, each with a root disk and a public address
  - a gp3 volume of 1 GiB, which grows to 2 GiB
  - an IAM role with its policy and instance profile
  - an SSM document, a few SSM parameters and a CloudWatch log group

You pay for these while they exist. All are destroyed at the end, also after a failure or Ctrl-C.
Pulumi's state goes in a temporary folder, so your own stacks and login are not touched.
`;
}

/** Gives "" if the input ends first. */
async function ask(question: string): Promise<string> {
  process.stdout.write(question);
  const lines = createInterface({ input: process.stdin, terminal: false });
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return value.trim();
}

async function createStack(folder: string, region: string): Promise<StoryStack> {
  writeProject(folder, STORY_PROGRAM);
  // The story has no secrets, so the passphrase is empty.
  const env = { PULUMI_BACKEND_URL: `file://${folder}`, PULUMI_CONFIG_PASSPHRASE: "", PULUMI_STACK: undefined };
  const run: StoryStack["run"] = async (args, { onOutput } = {}) => {
    const pulumi = execa("pulumi", ["--non-interactive", ...args], { cwd: folder, env, all: true, reject: false });
    if (onOutput) pulumi.all?.on("data", (chunk) => onOutput(String(chunk)));
    const { exitCode, all = "", stdout } = await pulumi;
    return { code: exitCode, output: all, stdout };
  };
  // A name of its own keeps two runs in one account apart.
  const name = `try-${randomBytes(3).toString("hex")}`;
  for (const args of [
    ["stack", "init", name],
    ["config", "set", "aws:region", region],
  ]) {
    const { code, output } = await run(args);
    if (code !== 0) throw new Error(`Nothing was created: Pulumi could not make a stack in ${folder}.\n${output}`);
  }
  return { run };
}

function destroyCommand(folder: string): string {
  return `PULUMI_BACKEND_URL=${quote(`file://${folder}`)} PULUMI_CONFIG_PASSPHRASE= pulumi destroy --cwd ${quote(folder)}`;
}

function fail(error: Error): void {
  console.error(`\n${error.message}`);
  process.exitCode = 1;
}

main().catch(fail);
