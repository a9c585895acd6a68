import { documentPrefix } from "../../../components/agent/protocol";
import { BAD_BOOT, GOOD_BOOT, PlayedInstance, roleOf } from "../boot/played-instance";

const CUT_SHORT = Symbol();
const FAILED_CALL = { problems: [{ code: "hand-over-failed", message: "EC2 refused a call." }] };

/**
 * Plays the agent of each instance of a host that waits for its boot. `world.fate` is used up by the next one that is
 * to take over: whether its boot fails `early` or `late`, and at which step of the hand-over or of the take-back a
 * call fails, the instance dies, or the deployer is killed.
 */
export function playedAgents(world) {
  const { sandbox } = world;
  const played = new Map();
  let queue = Promise.resolve();

  async function look() {
    for (const { InstanceId, State } of await world.instances()) {
      if (State.Name !== "running") continue;
      const instance = played.get(InstanceId) ?? new PlayedInstance(sandbox, InstanceId);
      played.set(InstanceId, instance);
      // Pulumi may have deleted either since the instance was described.
      const document = await documentOf(instance).catch(() => undefined);
      if (!document) continue;
      instance.read(document.Name, document.Content);
      await act(instance);
    }
  }

  async function documentOf({ instanceId, name }) {
    const Name = name ?? documentPrefix((await roleOf(sandbox, instanceId)).RoleName) + instanceId;
    return sandbox.aws("ssm", "get_document", { Name });
  }

  async function act(instance) {
    if (instance.hasDied) return retire(instance, FAILED_CALL);
    if (instance.said.boot?.failures.length || instance.stage === "failed") return tell(instance, instance.said);
    if (!instance.mayBegin) return tell(instance, GOOD_BOOT, instance.stage && "done");
    if (!instance.fate) [instance.fate, world.fate] = [world.fate ?? {}, undefined];
    if (instance.fate.boot === "early") return tell(instance, BAD_BOOT);
    if (await instance.rehearse()) await handOver(instance);
  }

  async function handOver(instance) {
    const { boot, failsAt, diesAt, death, killsAt } = instance.fate;
    let steps = 0;
    instance.beforeStep = async () => {
      const step = steps++;
      if (step === killsAt) world.killDeployer();
      if (step === diesAt) {
        instance.hasDied = world.hasLostInstance = true;
        await sandbox.aws("ec2", `${death}_instances`, { InstanceIds: [instance.instanceId] });
      }
      if (step === diesAt || (step === failsAt && instance.stage === "taking")) throw CUT_SHORT;
    };
    const unlessCutShort = (work) =>
      work.then(
        () => true,
        (error) => error !== CUT_SHORT && Promise.reject(error),
      );
    const hasTaken = await unlessCutShort(instance.takeOver());
    if (instance.hasDied) return;
    if (hasTaken && boot !== "late") return instance.say(GOOD_BOOT, "done");
    if (hasTaken && !instance.plan.rollback) return instance.say(BAD_BOOT);
    await unlessCutShort(retire(instance, hasTaken ? BAD_BOOT : FAILED_CALL));
  }

  async function retire(instance, failure) {
    if (await instance.stateOf(instance.plan.served.id)) return instance.giveBack(failure);
    await instance.say(failure, instance.stage === "starting" ? "starting" : "failed");
  }

  /** Like the real agent, it writes only what is news, and lets go of the volumes that its settings no longer list. */
  async function tell(instance, fields, stage = instance.stage) {
    const listed = Object.keys(instance.devices());
    const left = await instance.holders((instance.listed ?? []).filter((id) => !listed.includes(id))).catch(() => ({}));
    for (const VolumeId of Object.keys(left).filter((id) => left[id] === instance.instanceId)) {
      await sandbox.aws("ec2", "detach_volume", { VolumeId });
    }
    instance.listed = listed;
    if (instance.told !== instance.hash) await instance.say(fields, stage);
    instance.told = instance.hash;
  }

  return function wake() {
    queue = queue.then(look);
    return queue;
  };
}
