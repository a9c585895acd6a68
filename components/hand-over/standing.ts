// After a failed replacement, the instance that serves is the one that Pulumi has marked for deletion.
import { readReport } from "../agent/monitor";
import { isGoodBoot, type Report } from "../agent/protocol";
import type { Host } from "../host";
import { findInstances } from "../lookups/instances";
import type { InstanceRecord, Succession } from "../records/format";
import type { LastUpdate } from "../records/last-update";

/** How the host's last replacement stands. */
export interface Standing {
  /** The earlier instances that Pulumi has yet to delete. */
  readonly predecessors: readonly string[];
  readonly pending?: Pending;
}

/** A replacement whose new instance has not booted well, or not yet. */
export interface Pending extends Succession {
  /** The new instance. */
  readonly id: string;
  readonly predecessors: readonly string[];
  readonly lastReport?: Report;
}

export async function readStanding(
  host: Host,
  record: InstanceRecord | undefined,
  last: LastUpdate,
): Promise<Standing> {
  if (!record || host.operation === "destroy or refresh") return { predecessors: [] };
  const { id, succession } = record;
  const predecessors = await findInstances(host, { "instance-id": record.predecessors ?? [] });
  if (!succession || (predecessors.length === 0 && last.instanceId === id)) return { predecessors };
  const lastReport = await readReport(host, succession.report);
  return {
    predecessors,
    pending: isGoodBoot(lastReport) ? undefined : { ...succession, id, predecessors, lastReport },
  };
}
