import assert from "node:assert/strict";
import { describeWithGuests, type HostStack, hostStack, script } from "./harness";

describeWithGuests("readyWhen", (lab) => {
  let host: HostStack;
  const readyWhen = 'echo "asked with $(cat /run/ec2-host/secrets/token)"; test -e /run/serving';

  it("holds a boot back until it passes, and masks what it prints", async () => {
    host = await hostStack(lab, {
      userData: [script("echo started")],
      secrets: { token: "hunter2-secret" },
      readyWhen,
    });
    const running = host.up();
    await host.prints("readyWhen exited with code 1: asked with ***", running);
    await lab.fleet.running[0].run("touch /run/serving");
    assert.doesNotMatch((await running).output, /hunter2/);
  });

  it("fails a change after which it does not pass, until it does", async () => {
    await host.run("rm /run/serving");
    const edit = { secrets: { token: "hunter3-secret" }, bootTimeoutMinutes: 2 };
    await host.fails(edit, "not-ready", /asked with \*\*\*/);
    await host.run("touch /run/serving");
    await host.up(edit);
  });

  it("comes with a warning if the host's logs are being refused", async () => {
    const fault = await lab.sandbox.faults.fail({ action: "PutLogEvents", code: "AccessDeniedException", times: 1e6 });
    const { output } = await host.up({ userData: [script("touch /run/serving")], bootTimeoutMinutes: undefined });
    assert.match(output, /warning: .*AccessDeniedException/);
    await fault.clear();
  });
});
