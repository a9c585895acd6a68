import assert from "node:assert/strict";
import { join } from "node:path";
import { scenario, sharedSandbox, succeeded } from "../../support/engine";
import { declared } from "./declared";

describe("the sandbox, on a Pulumi from the PATH", () => {
  before(async function () {
    this.timeout(600_000);
    if (!(await sharedSandbox()).pulumiIsAtLeast("3.146.0")) this.skip();
  });

  scenario("compares versions by number", async (sandbox) => {
    const answers = ["3.99.0", sandbox.pulumiVersion, "3.1000.0"].map((version) => sandbox.pulumiIsAtLeast(version));
    assert.deepEqual(answers, [true, true, false]);
  });

  scenario("runs a YAML program, whichever AWS plugin it asks for", async (sandbox) => {
    const stack = await sandbox.stack({ program: join(__dirname, "fixtures", "yaml") });
    assert.doesNotMatch(succeeded(await stack.up()).output, /warning/);
    assert.deepEqual(await stack.outputs(), { type: "t3.micro" });
  });

  scenario("names resources as pulumi:autonaming says", async (sandbox) => {
    const { up, run, stored, stack } = await declared(sandbox);
    const configure = async (key, value) =>
      succeeded(await stack.run(["config", "set", "--path", `pulumi:autonaming.${key}`, value]));
    const logs = ["cloudwatch.LogGroup"];
    await configure("mode", "disabled");
    assert.match((await run("preview", { logs })).output, /automatic naming is disabled/);

    succeeded(await stack.run(["config", "rm", "pulumi:autonaming"]));
    await configure("pattern", "${stack}-${name}");
    await up({ logs });
    assert.equal((await stored("logs")).outputs.name, `${stack.name}-logs`);
  });
});
