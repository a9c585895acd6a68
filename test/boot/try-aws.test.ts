import assert from "node:assert/strict";
import { delimiter, dirname, join } from "node:path";
import execa from "execa";
import { type GuestSandbox, startGuestSandbox, until } from "../../sandbox/guest";
import { installTools } from "../../sandbox/tools";

const SANDBOX = join(__dirname, "../../sandbox");

describe("npm run try:aws, aimed at the sandbox", function () {
  this.timeout(20 * 60_000);
  let lab: GuestSandbox;
  let PATH: string;
  before(async () => {
    lab = await startGuestSandbox("trixie");
    const { pulumi, hasLanguageHosts } = await installTools(console.error);
    PATH = [!hasLanguageHosts && join(SANDBOX, "bin"), dirname(pulumi), process.env.PATH]
      .filter(Boolean)
      .join(delimiter);
  });
  after(() => lab?.stop());

  const tryAws = (input, env = {}) =>
    execa(process.execPath, ["--require", require.resolve("tsx/cjs"), join(SANDBOX, "guest/try-aws.ts")], {
      env: { ...lab.sandbox.env, PATH, ...env },
      extendEnv: false,
      input,
      all: true,
      reject: false,
      // A process group of its own, as in a terminal.
      detached: true,
    });

  async function inventory() {
    const { aws } = lab.sandbox;
    const Filters = [{ Name: "instance-state-name", Values: ["running", "stopped"] }];
    const lists = {
      instances: (await aws("ec2", "describe_instances", { Filters })).Reservations,
      volumes: (await aws("ec2", "describe_volumes")).Volumes,
      vpcs: (await aws("ec2", "describe_vpcs")).Vpcs,
      roles: (await aws("iam", "list_roles")).Roles,
      documents: (await aws("ssm", "list_documents")).DocumentIdentifiers,
      parameters: (await aws("ssm", "describe_parameters")).Parameters.filter(({ Name }) => !Name.startsWith("/aws/")),
      logGroups: (await aws("logs", "describe_log_groups")).logGroups,
    };
    return Object.fromEntries(Object.entries(lists).map(([kind, list]) => [kind, list.length]));
  }

  for (const [what, input] of [
    ["no", "no\n"],
    ["a bare y", "y\n"],
    ["no answer at all", ""],
  ]) {
    it(`says what it would create, and calls nothing after ${what}`, async () => {
      const { exitCode, all } = await tryAws(input);
      assert.match(all, /creates in us-east-1.*t3\.micro.*Type "yes".*Nothing was created/s);
      assert.equal(exitCode, 1);
      assert.deepEqual(await lab.sandbox.calls(), []);
    });
  }

  it("does not guess a region", async () => {
    const { exitCode, all } = await tryAws("yes\n", { AWS_REGION: "" });
    assert.match(all, /AWS_REGION=/);
    assert.equal(exitCode, 1);
    assert.deepEqual(await lab.sandbox.calls(), []);
  });

  it("tells the story after a yes, and leaves nothing", async () => {
    const before = await inventory();
    const { exitCode, all } = await tryAws("yes\n");
    assert.equal(exitCode, 0, all);
    assert.match(all, /read the note that i-\w+ left.*Nothing is left/s);
    assert.deepEqual(await inventory(), before);
  });

  it("leaves nothing after Ctrl-C in the middle of a boot", async () => {
    const before = await inventory();
    await lab.fleet.caughtUp();
    const run = tryAws("yes\n");
    await until("the boot", () => lab.fleet.running[0]?.ready);
    process.kill(-run.pid, "SIGINT");
    const { exitCode, all } = await run;
    assert.match(all, /Stopping.*Nothing is left/s);
    assert.equal(exitCode, 1);
    assert.deepEqual(await inventory(), before);
  });
});
