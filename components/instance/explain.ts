// What a replacement means, for the preview.
import { compareParts } from "../../userdata/build/compare";
import { asText } from "../agent/explain";
import type { CheckedHost } from "../arguments/check";
import { type LiveInstance, userDataOf } from "../lookups/instances";
import { known } from "../sdk/unknown";
import type { InstancePlan } from "./plan";
import type { Cause } from "./replacement";

type Described = Pick<CheckedHost, "name" | "values" | "userData"> & {
  readonly lookups: Pick<CheckedHost["lookups"], "amiId" | "instanceType">;
};

/** One sentence, with the arguments that cause it. */
export function describeCauses(host: Described, live: LiveInstance, causes: readonly Cause[]): string {
  const verb = causes.every(({ kind }) => kind === "possible") ? "may replace" : "replaces";
  const names = causes.map(({ argument }) =>
    argument === "userData" ? `userData${changedParts(host, live)}` : argument,
  );
  return `The change to ${names.join(" and ")} ${verb} ${live.id} (${host.name}).`;
}

/** `deleteFirst` is what two instances cannot have at once, if the host has any such thing. */
export function explainReplacement(
  host: Described,
  { live, causes }: Pick<InstancePlan, "live" | "causes">,
  deleteFirst: string | undefined,
): string | undefined {
  if (!live || causes.length === 0) return undefined;
  const consequences = [
    downtime(host, live, deleteFirst),
    disks(host, live),
    addresses(host, live),
    image(host, live, causes),
  ];
  return [describeCauses(host, live, causes), ...consequences.filter(Boolean).map((line) => `  ${line}`)].join("\n");
}

function changedParts({ userData }: Described, live: LiveInstance): string {
  const rendered = known(userData);
  if (!rendered) return "";
  const { changed, removed } = compareParts(userDataOf(live), rendered.bytes, rendered.labels);
  const all = [...changed.map(asText), ...(removed > 0 ? [`${removed} removed`] : [])];
  return all.length > 0 ? ` (${all.join(", ")})` : "";
}

function downtime({ values }: Described, live: LiveInstance, deleteFirst: string | undefined): string {
  if (live.instanceState !== "running") return "The old instance is stopped, and the new one will run.";
  if (deleteFirst)
    return `The host is down until the new instance has booted, as two instances cannot share ${deleteFirst}.`;
  return values.agent && values.waitForBoot
    ? "The old instance serves until the new one has booted well."
    : "The old instance is deleted once the new one is launched, as nothing waits for the boot.";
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
    live.publicIp && !values.elasticIp && !values.elasticIpAllocationId && `public ${live.publicIp}`,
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
