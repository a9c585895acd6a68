// What a replacement means, for the preview.
import { compareParts } from "../../userdata/build/compare";
import { asText } from "../agent/explain";
import type { CheckedHost } from "../arguments/check";
import { hasElasticIp, type Mode } from "../hand-over/mode";
import type { ReplacementPlan } from "../hand-over/plan";
import { type LiveInstance, userDataOf } from "../lookups/instances";
import { isUnknown, known } from "../sdk/unknown";
import type { InstancePlan } from "./plan";
import type { Cause } from "./replacement";

type Described = Pick<CheckedHost, "name" | "values" | "userData"> & {
  readonly lookups: Pick<CheckedHost["lookups"], "amiId" | "instanceType">;
};

/** One sentence, with the arguments that cause it. */
export function describeCauses(host: Described, live: LiveInstance, causes: readonly Cause[], id = live.id): string {
  if (causes.some(({ argument }) => !argument))
    return `${live.id} (${host.name}) has failed to take over, and is replaced.`;
  const verb = causes.every(({ kind }) => kind === "possible") ? "may replace" : "replaces";
  const names = causes.map(({ argument }) =>
    argument === "userData" ? `userData${changedParts(host, live)}` : argument,
  );
  return `The change to ${names.join(" and ")} ${verb} ${id} (${host.name}).`;
}

/** After a failed replacement, `live` is the instance that failed, and `old` the one that served before it. */
export function explainReplacement(
  host: Described,
  { live, causes }: Pick<InstancePlan, "live" | "causes">,
  { mode, old = live }: Pick<ReplacementPlan, "mode" | "old">,
): string | undefined {
  if (!old || causes.length === 0) return undefined;
  const consequences = [...downtime(host, old, mode), disks(host, old), addresses(host, old), image(host, old, causes)];
  const cause = live ? describeCauses(host, live, causes, old.id) : `A new instance replaces ${old.id} (${host.name}).`;
  return [cause, ...consequences.map((line) => `  ${line}`)].join("\n");
}

function changedParts({ userData }: Described, live: LiveInstance): string {
  const rendered = known(userData);
  if (!rendered) return "";
  const { changed, removed } = compareParts(userDataOf(live), rendered.bytes, rendered.labels);
  const all = [...changed.map(asText), ...(removed > 0 ? [`${removed} removed`] : [])];
  return all.length > 0 ? ` (${all.join(", ")})` : "";
}

function downtime(host: Described, old: LiveInstance, mode: Mode): string[] {
  const { values } = host;
  if (old.instanceState !== "running") return [`${old.id} is stopped, and the new instance will run.`];
  if (mode.reason)
    return [`${old.id} is deleted first, and the host is down until the new one has booted, as ${mode.reason}.`];
  const replaced = (["subnetId", "keyName"] as const).filter((name) => isUnknown(values[name])).join(" or ");
  const caveat = replaced ? [`If Pulumi deletes what ${replaced} names first, it deletes ${old.id} before that.`] : [];
  if (mode.kind === "hand over") return [...handOver(host, old), ...caveat];
  const waits = values.agent && values.waitForBoot;
  return [
    waits
      ? `${old.id} serves until the new instance has booted well.`
      : `${old.id} is deleted once the new instance is launched, as nothing waits for the boot.`,
    ...caveat,
  ];
}

function handOver(host: Described, old: LiveInstance): string[] {
  const { values, lookups, userData } = host;
  const things = [Object.keys(values.volumes).length > 0 && "volumes", hasElasticIp(host) && "Elastic IP"];
  const hasEarlyParts = known(userData)?.beforeVolumes;
  const risks = [
    old.publicIp && !hasElasticIp(host) && "changes its public address",
    known(lookups.instanceType)?.instanceStorageSupported && "erases its instance store",
    values.spot && "leaves it stopped if EC2 has no Spot capacity",
  ].filter(Boolean);
  return [
    `${old.id} serves while the new instance boots${hasEarlyParts ? " and runs the beforeVolumes parts" : ""}.`,
    `It is then stopped to hand over its ${things.filter(Boolean).join(" and ")}, and the host is down until the ${hasEarlyParts ? "other parts have" : "user data has"} run.`,
    values.rollback
      ? `If that fails, it gets everything back and is started again.${risks.length > 0 ? ` The stop ${risks.join(", and ")}.` : ""}`
      : "If that fails, the host stays down, as rollback is false.",
  ];
}

function disks({ lookups }: Described, { rootBlockDevices: [root] }: LiveInstance): string {
  const fate =
    root?.deleteOnTermination === false ? "stays in the account, unattached" : "is deleted, with all that is on it";
  const store = known(lookups.instanceType)?.instanceStorageSupported ? " Instance store is erased." : "";
  return `Its root volume ${fate}.${store}`;
}

function addresses({ values }: Described, live: LiveInstance): string {
  const changing = [
    values.privateIp !== live.privateIp && `private ${live.privateIp}`,
    live.publicIp && !hasElasticIp({ values }) && `public ${live.publicIp}`,
    ...(live.ipv6Addresses ?? []).map((address) => `IPv6 ${address}`),
  ].filter(Boolean);
  return changing.length > 0 ? `These addresses change: ${changing.join(", ")}.` : "Its addresses stay the same.";
}

function image({ values, lookups }: Described, live: LiveInstance, causes: readonly Cause[]): string {
  const amiId = known(lookups.amiId);
  if (amiId === live.ami) return `The image stays ${amiId}.`;
  const change = `The image changes from ${live.ami} to ${amiId ?? "one that is not known yet"}`;
  if (!values.amiId) return `${change}, the newest release of ${known(values.image) ?? "image"}.`;
  const isOnlyCause = causes.every(({ argument }) => argument === "amiId");
  return `${change}.${isOnlyCause ? " If amiId comes from a lookup of the newest image, use image, which leaves a running host alone." : ""}`;
}
