import type { EngineEvent } from "@pulumi/pulumi/automation";

export interface Step {
  /** Such as "same", "create", "update", "replace", "create-replacement", "delete-replaced", "delete" or "import". */
  readonly op: string;
  readonly type: string;
  readonly name: string;
  readonly urn: string;
  /** The paths of the properties that differ. */
  readonly diffs: string[];
}

export interface Violation {
  readonly policy: string;
  readonly level: string;
  readonly urn?: string;
  readonly message: string;
}

export interface Events {
  /** Every step that the engine began, in order. */
  readonly steps: Step[];
  /** The steps that change a resource; a replacement is one "replace". Leaves out the stack and its providers. */
  readonly changes: Step[];
  readonly violations: Violation[];
  readonly diagnostics: { severity: string; urn?: string; message: string }[];
}

const CHANGING = new Set(["create", "update", "replace", "delete", "import"]);

export function parseEventLog(log: string): Events {
  // A killed engine can leave half a line at the end.
  const lines = log.split("\n").slice(0, -1);
  const events = lines.map((line): EngineEvent => JSON.parse(line));
  const steps = events.flatMap(({ resourcePreEvent }): Step[] => {
    if (!resourcePreEvent) return [];
    const { op, type, urn, detailedDiff, diffs } = resourcePreEvent.metadata;
    const name = urn.split("::").slice(3).join("::");
    return [{ op, type, name, urn, diffs: detailedDiff ? Object.keys(detailedDiff) : (diffs ?? []) }];
  });
  return {
    steps,
    changes: steps.filter((step) => CHANGING.has(step.op) && !/^pulumi:(pulumi|providers):/.test(step.type)),
    violations: events.flatMap(({ policyEvent: event }) =>
      event
        ? { policy: event.policyName, level: event.enforcementLevel, urn: event.resourceUrn, message: event.message }
        : [],
    ),
    diagnostics: events.flatMap(({ diagnosticEvent: event }) =>
      event ? { severity: event.severity, urn: event.urn, message: event.message } : [],
    ),
  };
}
