import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { settingsHash } from "../../../components/agent/protocol";
import { succeeded } from "../../support/engine";
import { encodeReport, report } from "../../unit/agent/reports";

export const GOOD_BOOT = { boot: { failures: [], outputs: { token: "abc" } } };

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
    /** The folder of another version of ec2-host to run. */
    package: process.env.HOST_PACKAGE ?? "",
    args: { subnetId, instanceType: "t3.small", ...initial },

    run(command, edit = {}, options = {}) {
      host.args = { ...host.args, ...edit };
      const env = { HOST_SPEC: JSON.stringify({ args: host.args }), HOST_PACKAGE: host.package };
      return stack[command]({ skipPreview: command === "up", env, ...options });
    },

    /** Runs `up`, and has `agent` answer once for each instance and settings that it has not yet seen. */
    async up(edit = {}, agent = (say) => say(GOOD_BOOT), args = []) {
      let printed = "";
      let isRunning = true;
      const running = host
        .run("up", edit, { args, onOutput: (chunk) => (printed += chunk) })
        .finally(() => (isRunning = false));
      for (; isRunning; await sleep(500)) {
        for (const { name, instanceId, hash, settings } of await unanswered()) {
          const Value = (fields) => encodeReport(report({ settings: hash, attempt: settings.attempt, ...fields }));
          const say = (fields) => aws("ssm", "put_parameter", { Name: name, Value: Value(fields), Overwrite: true });
          const prints = async (text) => {
            while (isRunning && !printed.includes(text)) await sleep(200);
            return isRunning;
          };
          await agent(say, { instanceId, settings, prints });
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
      const settings = JSON.parse(JSON.parse(Content).mainSteps[0].inputs.runCommand[1].slice(1));
      return { name, instanceId: name.match(/i-\w+$/)[0], hash: settingsHash(Content), settings };
    });
  }

  return host;
}

export const changed = ({ changes }) => changes.map(({ op, name }) => `${op} ${name}`).sort();

export const errors = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === "error");
