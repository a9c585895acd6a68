import assert from "node:assert/strict";
import { succeeded } from "../../support/engine";
import { describe, script } from "../host/harness";
import { followAdvice, refresh } from "./advice";
import { simulatedAgent } from "./agent";
import { EDITS, HAND_OVER_EDITS, newEntry } from "./edits";
import { assertDeployed, launchOf } from "./expected";
import { createLedger } from "./ledger";
import { watchService } from "./service";
import { playedAgents } from "./successors";
import { createWorld } from "./world";

const MAX_ROUNDS = 10;
const ENGINE_EVENT = / aws:\S+ \S+ (?:creat|updat|delet)(?:ing|ed) /g;
const INTERRUPTED = /pending operations/;

const isTroubled = ({ fail, killAtEvent, fate }) => Boolean(fail || killAtEvent || fate);

/** A user of one stack, who edits its program and does what `pulumi up` says. */
class User {
  log = [];
  /** Edits that had to wait for another update. */
  later = [];
  /** Every launch that was asked for since the host last converged. */
  launches = new Set();

  /** What the next `up` was told to add. */
  flags = [];

  constructor(world, agent, handsOver) {
    this.world = world;
    this.ledger = createLedger(world);
    this.wakeAgent = agent ? simulatedAgent(world) : async () => {};
    this.args = {
      ...(agent ? { agent, waitForBoot: false, bootTimeoutMinutes: 2 } : { agent }),
      subnetId: world.subnets[0],
      instanceType: "t3.small",
      image: "amazon-linux-2023",
      userData: [script("echo first")],
      tags: world.tags,
      volumes: { a: newEntry(agent, "/mnt/1", "protect"), b: newEntry(agent, "/mnt/2", "delete") },
    };
    if (handsOver) {
      Object.assign(this, { wakeAgent: playedAgents(world), service: watchService(world), servedKey: "a" });
      Object.assign(this.args, { waitForBoot: true, elasticIp: true, associatePublicIp: true });
    }
    this.previous = structuredClone(this.args);
  }

  async take({ first, edits = [], insists = false, sparesProtected, ...how }) {
    Object.assign(this, { insists, sparesProtected });
    if (first === "refresh") await refresh(this);
    else if (first) await this.power(first);
    const before = structuredClone(this.args);
    for (const [name, which = 0, n = 0] of edits) await (EDITS[name] ?? HAND_OVER_EDITS[name])(this, which, n);
    this.previous = before;
    this.world.fate = how.fate;
    if (isTroubled(how)) await this.troubledUp(how);
    else await this.converge(how);
  }

  async power(verb) {
    if (this.service) return this.service.power(verb).then(this.wakeAgent);
    this.world.isStoppedByUser = verb === "stop";
    for (const { InstanceId } of await this.world.instances()) {
      await this.world.sandbox.aws("ec2", `${verb}_instances`, { InstanceIds: [InstanceId] });
    }
    await this.wakeAgent();
  }

  putOff() {
    if (!this.hasPutOff) this.later.push(structuredClone(this.args));
    this.hasPutOff = true;
  }

  async up({ preview = false, killAtEvent = Infinity, killDelayMs = 0, continuesOnError, followsCommands, fail } = {}) {
    const killer = new AbortController();
    this.world.killDeployer = () => killer.abort();
    let events = 0;
    const onOutput = (text) => {
      if (/aws:(?:ssm:Document|iam:RolePolicy) \S+ (?:created|updated)|waiting for|sending/.test(text))
        this.wakeAgent().catch(() => {});
      // With that flag, Pulumi hangs if a deletion fails ahead of a delete-first replacement.
      if (continuesOnError && /deleting failed/.test(text)) setTimeout(() => killer.abort(), 15_000).unref();
      events += text.match(ENGINE_EVENT)?.length ?? 0;
      if (events >= killAtEvent) setTimeout(() => killer.abort(), killDelayMs);
    };
    this.ledger.attempt(this.args);
    this.launches.add(launchOf(this.args));
    const args = [...this.flags.splice(0), ...(continuesOnError ? ["--continue-on-error"] : [])];
    const run = await this.world.run("up", this.args, { skipPreview: !preview, args, onOutput, signal: killer.signal });
    this.lastOutput = run.output;
    // As the manual says. With that flag, Pulumi can lose track of which instance it has failed to delete.
    if (continuesOnError && /snapshot integrity failure/.test(run.output)) {
      this.log.push("    followed: the manual's advice to repair the state");
      for (const command of [["cancel"], ["state", "repair"]]) await this.world.stack.run([...command, "--yes"]);
    }
    this.toldToRefresh ||= INTERRUPTED.test(run.output);
    const { subnetId, instanceType, image, userData, volumes } = this.args;
    this.log.push(`  up ${JSON.stringify([subnetId, instanceType, image, userData[0].content, volumes])}`);
    this.log.push(`    exit ${run.code}: ${run.changes.map(describe).join(", ")}`);
    await this.wakeAgent();
    await this.ledger.check();
    const commands = await this.service?.check(run, { wasCutShort: killer.signal.aborted || fail, followsCommands });
    if (commands) this.log.push(`    followed:\n${commands}`);
    // As the manual says. Without it, the next run says the same after a long wait.
    if (/ModifyVolume/.test(run.output)) await refresh(this);
    return run;
  }

  /** Leaves the stack as the run left it, for the next step to find. */
  async troubledUp({ fail = [], afterEffect, ...how }) {
    const { sandbox, stack } = this.world;
    const faults = await Promise.all(
      fail.map((action) => sandbox.faults.fail({ action, afterEffect, stack: stack.name })),
    );
    await this.up({ ...how, fail: fail.length > 0 });
    const hits = await Promise.all(faults.map((fault) => fault.clear()));
    if (hits.some(Boolean)) this.log.push(`    failed: ${fail.filter((_, index) => hits[index])}`);
  }

  /** Runs a plain `up`, and does what it says, until the host is as the program says. */
  async converge({ preview, continuesOnError } = {}) {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const run = await this.up({ preview: preview && round === 0, continuesOnError });
      this.hasPutOff = false;
      const followed = run.code === 0 ? [] : await followAdvice(this, run);
      this.log.push(...followed.map((sentence) => `    followed: ${sentence}`));
      if (followed.length > 0) continue;
      try {
        assert.equal(run.code, 0, "up failed, and did not say what to do");
        await this.assertConverged();
        if (this.later.length === 0) return await this.assertSettled();
        this.args = this.later.pop();
      } catch (error) {
        if (!this.toldToRefresh) throw error;
        this.log.push("    followed: the engine's own advice to refresh after an interrupted run");
        await refresh(this);
      }
    }
    assert.fail(`doing what up said did not end in ${MAX_ROUNDS} rounds`);
  }

  async assertConverged() {
    const outputs = await this.world.stack.outputs();
    await assertDeployed(this.world, this.args, outputs);
    this.ledger.converged(this.args, outputs.volumeIds);
    if (this.instanceId && this.launches.size === 1) {
      assert.equal(outputs.instanceId, this.instanceId, "the host was replaced, and no edit asked for that");
    }
    const others = (await this.world.instances()).filter(({ InstanceId }) => InstanceId !== outputs.instanceId);
    // An engine that was killed, or never got EC2's answer, may not know of an instance. Such a one gets no settings.
    for (const { InstanceId } of this.service ? others : []) {
      const made = await this.world.sandbox.calls({ action: "CreateDocument", containing: InstanceId });
      assert.equal(made.length, 0, `up succeeded, but ${InstanceId} is still there`);
    }
    this.instanceId = outputs.instanceId;
    for (const entry of Object.values(this.args.volumes)) delete entry.previousKey;
    this.launches = new Set([launchOf(this.args)]);
  }

  async assertSettled() {
    const preview = await this.world.run("preview", this.args, { args: ["--diff"] });
    this.lastOutput = preview.output;
    assert.deepEqual(succeeded(preview).changes.map(describe), [], "up succeeded, but a preview shows changes");
  }
}

/** Takes the steps on a new stack, and ends with a plain `up`. Returns what happened, which a failure prints. */
export async function play(sandbox, { title, agent, handsOver, steps }) {
  const user = new User(await createWorld(sandbox), agent, handsOver);
  const last = steps.at(-1);
  try {
    succeeded(await user.up());
    await user.assertConverged();
    for (const [index, step] of [...steps, ...(isTroubled(last) ? [{}] : [])].entries()) {
      user.log.push(`step ${index + 1}: ${JSON.stringify(step)}`);
      await user.take(step);
    }
    return user.log;
  } catch (error) {
    error.message = [error.message, title, ...user.log, "The last run printed:", user.lastOutput].join("\n");
    throw error;
  }
}
