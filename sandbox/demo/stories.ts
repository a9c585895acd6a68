import path from "node:path";
import { gunzipSync } from "node:zlib";
import type { Deployment, Sandbox, Stack } from "..";
import { confirm, heading, pulumi, show } from "./stage";

const ROOT = path.join(__dirname, "..", "..");
const PACK = path.join(ROOT, "policies");
const AT_ONCE = { skipPreview: true };

interface Scene {
  readonly sandbox: Sandbox;
  /** The quick start, which the stories take through its life in turn. */
  readonly web: Stack;
  /** A new stack of a program, given its path in the repository. */
  stack(program: string, config?: Record<string, unknown>): Promise<Stack>;
}

const STORIES: Record<string, (scene: Scene) => Promise<void>> = {
  "Two template files become one host's user data (examples/quick-start)": deploy,
  "Editing a part replaces the host and keeps its volume": editAPart,
  "A refresh finds nothing to change": refresh,
  "A volume grows in place, and a protected one cannot be destroyed": growAndProtect,
  "Mistakes fail the preview, all at once, each with its place and fix": makeMistakes,
  "The policy pack stops a plain instance (examples/breaks-the-rules)": breakTheRules,
  "Destroying the quick start leaves nothing behind": destroy,
};

export async function tellStories(sandbox: Sandbox): Promise<void> {
  const subnetId = (await sandbox.aws("ec2", "describe_subnets")).Subnets[0].SubnetId;
  const stack: Scene["stack"] = (program, config) =>
    sandbox.stack({ program: path.join(ROOT, program), name: "demo", config: { subnetId, ...config } });
  const scene = { sandbox, stack, web: await stack(".", { waitForBoot: false }) };
  const stories = Object.entries(STORIES);
  for (const [index, [title, tell]] of stories.entries()) {
    heading(index + 1, stories.length, title);
    await tell(scene);
  }
}

async function deploy({ sandbox, web }: Scene): Promise<void> {
  const run = await pulumi(web, "up", { ...AT_ONCE, policyPack: PACK });
  confirm(run.code === 0 && run.violations.length === 0, "The host is up, and passes the policy pack.");
  const { instanceId: InstanceId } = await web.outputs();
  const { UserData } = await sandbox.aws("ec2", "describe_instance_attribute", { InstanceId, Attribute: "userData" });
  const bytes = Buffer.from(UserData.Value, "base64");
  const text = (bytes[0] === 0x1f ? gunzipSync(bytes) : bytes).toString();
  const [common, app] = [text.indexOf("common.sh"), text.indexOf("app.sh")];
  console.log("The user data that EC2 holds, after the loader:");
  show(text.slice(text.lastIndexOf("\n--", common) + 1));
  confirm(
    common >= 0 && app > common && text.includes("Hello from"),
    "Both scripts are there, filled in and in order.",
  );
}

async function editAPart({ sandbox, web }: Scene): Promise<void> {
  const before = await web.outputs();
  await setConfig(web, "greeting", "Bonjour");
  const run = await pulumi(web, "up", AT_ONCE);
  const { instanceId, volumeId } = await web.outputs();
  confirm(run.code === 0 && instanceId !== before.instanceId, `${instanceId} has replaced ${before.instanceId}.`);
  const [volume] = (await sandbox.aws("ec2", "describe_volumes", { VolumeIds: [before.volumeId] })).Volumes;
  confirm(volume.Attachments[0]?.InstanceId === instanceId, `The same volume, ${volumeId}, is on the new host.`);
}

async function refresh({ web }: Scene): Promise<void> {
  const refreshed = await pulumi(web, "refresh");
  const run = await pulumi(web, "preview");
  confirm(refreshed.code === 0 && run.code === 0 && run.changes.length === 0, "There are no changes.");
}

async function growAndProtect({ sandbox, stack }: Scene): Promise<void> {
  const db = await stack("sandbox/demo/programs/volumes.ts", { sizeGiB: 200 });
  const created = await pulumi(db, "up", AT_ONCE);
  confirm(created.code === 0, "The host has a 50 GiB and a 200 GiB volume (sandbox/demo/programs/volumes.ts).");
  const { instanceId, volumeIds } = await db.outputs();
  await setConfig(db, "sizeGiB", 300);
  const grown = await pulumi(db, "up", AT_ONCE);
  const [volume] = (await sandbox.aws("ec2", "describe_volumes", { VolumeIds: [volumeIds.xvdf] })).Volumes;
  confirm(
    volume.Size === 300 && onlyUpdates(grown),
    `${volume.VolumeId} has 300 GiB; the host is still ${instanceId}.`,
  );
  const callsBefore = (await sandbox.calls()).length;
  const refused = await pulumi(db, "destroy", AT_ONCE);
  const untouched = (await sandbox.calls()).length === callsBefore;
  confirm(refused.code !== 0 && untouched, "Even with no preview, destroy stopped before its first call to AWS.");
}

async function makeMistakes({ stack }: Scene): Promise<void> {
  const run = await pulumi(await stack("sandbox/demo/programs/mistakes.ts"), "preview");
  const named = ["tab.yml:4", "#!", "missing.sh", "colour", "sizeGiB"].every((text) => run.output.includes(text));
  confirm(run.code !== 0 && named, "All five mistakes in sandbox/demo/programs/mistakes.ts are named.");
}

async function breakTheRules({ stack }: Scene): Promise<void> {
  const plain = await stack("examples/breaks-the-rules", { amiId: "ami-0123456789abcdef0" });
  const run = await pulumi(plain, "preview", { policyPack: PACK });
  const broken = new Set(run.violations.filter(({ level }) => level === "mandatory").map(({ policy }) => policy));
  confirm(run.code !== 0 && broken.size === 3, "All three mandatory rules fail it.");
}

async function destroy({ web }: Scene): Promise<void> {
  const run = await pulumi(web, "destroy", AT_ONCE);
  const left = (await web.export()).deployment.resources ?? [];
  confirm(run.code === 0 && left.length === 0, 'Its volume says onDelete: "delete", so that went too.');
}

async function setConfig(stack: Stack, key: string, value: string | number): Promise<void> {
  console.log(`$ pulumi config set ${key} ${value}`);
  await stack.setConfig(key, value);
}

function onlyUpdates({ code, changes }: Deployment): boolean {
  return code === 0 && changes.every(({ op, type }) => op === "update" && type !== "aws:ec2/instance:Instance");
}
