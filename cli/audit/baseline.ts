import type { RuleFinding } from "../../policies/rules";
import { isRecord } from "../../policies/rules/support/field";
import { printable } from "../terminal";

const REASON = "Already so when the baseline was taken";

/** Collects violations, and writes a config that exempts them. */
export class Baseline {
  private readonly urnsByRule = new Map<string, Set<string>>();

  add(findings: readonly RuleFinding[]): void {
    for (const { rule, urn, unchecked } of findings) {
      // An exemption would silence a check that has never run.
      if (!unchecked) this.urnsByRule.set(rule, (this.urnsByRule.get(rule) ?? new Set<string>()).add(urn));
    }
  }

  /** Keeps all of `config`, the JSON of a valid config file. */
  addedTo(config: object): string {
    const result: Record<string, unknown> = { ...config };
    for (const rule of [...this.urnsByRule.keys()].sort()) {
      const own = result[rule];
      const settings = isRecord(own) ? own : { enforcementLevel: own };
      const added = [...(this.urnsByRule.get(rule) ?? [])].sort().map((resource) => ({ resource, reason: REASON }));
      result[rule] = { ...settings, exempt: [...((settings.exempt ?? []) as object[]), ...added] };
    }
    return `${JSON.stringify(result, null, 2).replace(/[^\n]+/g, printable)}\n`;
  }
}
