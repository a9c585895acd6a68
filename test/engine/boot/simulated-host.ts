import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { succeeded } from "../../support/engine";
import { GOOD_BOOT, PlayedInstance } from "./played-instance";

/** A stack with one host, whose agent the test plays. Real boots are in test/boot. */
export async function simulatedHost(sandbox, initial = {}, { region = "us-east-1", program = "program.js" } = {}) {
  const aws = (service, action, request = {}) => sandbox.aws(service, action, request, region);
  const { VpcId } = (await aws("ec2", "create_vpc", { CidrBlock: "10.0.0.0/16" })).Vpc;
  const subnetId = (await aws("ec2", "create_subnet", { VpcId, CidrBlock: "10.0.1.0/24" })).Subnet.SubnetId;
  const stack = await sandbox.stack({ program: join(__dirname, program), config: { "aws:region": region } });
  const answered = new Set();

  const host = {
    aws,
    stack,
    /** By id, the instances that have had a document. */
    played: new Map(),
    /** What program.js declares beside the host. */
    spec: {},
    /** The folder of another version of ec2-host to run. */
    package: process.env.HOST_PACKAGE ?? "",
    args: { subnetId, instanceType: "t3.small", ...initial },

    run(command, edit = {}, options = {}) {
      host.args = { ...host.args, ...edit };
      const env = { HOST_SPEC: JSON.stringify({ ...host.spec, args: host.args }), HOST_PACKAGE: host.package };
      return stack[command]({ skipPreview: command === "up", env, ...options });
    },

    /**
     * Runs `up`, and has `agent` answer once for each instance and settings that it has not yet seen. An instance that
     * is to say that it has booted well first takes over, if it has to.
     */
    async up(edit = {}, agent = (say) => say(GOOD_BOOT), args = [], signal = undefined) {
      let printed = "";
      let isRunning = true;
      const running = host
        .run("up", edit, { args, signal, onOutput: (chunk) => (printed += chunk) })
        .finally(() => (isRunning = false));
      for (; isRunning; await sleep(500)) {
        for (const instance of await unanswered()) {
          const { instanceId, settings } = instance;
          const takeOver = async () => {
            while (isRunning && !(await instance.rehearse())) await sleep(300);
            if (isRunning) await instance.takeOver();
          };
          const say = async (fields) => {
            const isGood = fields.boot?.failures.length === 0;
            if (isGood && instance.mayBegin) await takeOver();
            await instance.say(fields, isGood && instance.stage === "starting" ? "done" : instance.stage);
          };
          const prints = async (text) => {
            while (isRunning && !printed.includes(text)) await sleep(200);
            return isRunning;
          };
          await agent(say, { instanceId, settings, prints, instance, takeOver });
        }
      }
      return running;
    },

    async boot() {
      succeeded(await host.up());
      return stack.outputs();
    },

    async instances() {
      const Filters = [{ Name: "instance-state-name", Values: ["pending", "running", "stopped"] }];
      const { Reservations } = await aws("ec2", "describe_instances", { Filters });
      const all = Reservations.flatMap(({ Instances }) => Instances);
      return all.filter(({ SubnetId }) => SubnetId === subnetId).map(({ InstanceId }) => InstanceId);
    },

    async statements(RoleName) {
      const { PolicyNames } = await aws("iam", "list_role_policies", { RoleName });
      const policies = await Promise.all(
        PolicyNames.map((PolicyName) => aws("iam", "get_role_policy", { RoleName, PolicyName })),
      );
      return policies.flatMap(({ PolicyDocument }) => PolicyDocument.Statement);
    },
  };

  /** The documents that the provider has written for this stack since the last look. */
  async function unanswered() {
    const calls = await sandbox.calls({ stack: stack.name, containing: "runCommand" });
    const written = calls.filter(({ status, time }) => status === 200 && !answered.has(time));
    return written.map(({ params: { Name: name, Content }, time }) => {
      answered.add(time);
      const [instanceId] = name.match(/i-\w+$/);
      const instance = host.played.get(instanceId) ?? new PlayedInstance(sandbox, instanceId, region);
      host.played.set(instanceId, instance);
      instance.read(name, Content);
      return instance;
    });
  }

  return host;
}

export const changed = ({ changes }) => changes.map(({ op, name }) => `${op} ${name}`).sort();

export const errors = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === "error");
