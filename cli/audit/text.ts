import type { Config } from "../../policies/rules";
import { type Colors, plural, printable, severityLabel } from "../terminal";
import type { AuditDiagnostic } from "./diagnostics";

/** The findings of one file under a heading, grouped by resource. */
export function section(title: string, diagnostics: readonly AuditDiagnostic[], colors: Colors): string {
  if (diagnostics.length === 0) return "";
  const rows = diagnostics.map(({ urn, severity, code, rule, message }, index) => {
    const resource = urn === diagnostics[index - 1]?.urn ? "" : `  ${printable(urn)}\n`;
    const tag = colors.dim(code === rule ? `[${rule}]` : `[${rule}, ${code}]`);
    return `${resource}    ${severityLabel(severity, colors)} ${printable(message)} ${tag}\n`;
  });
  return `${colors.bold(printable(title))}\n${rows.join("")}\n`;
}

/** Counts for the whole run. Its size does not depend on the number of stacks. */
export class Summary {
  stacks = 0;
  errors = 0;
  private warnings = 0;
  private unchecked = 0;
  private readonly byRule;

  constructor(config: Config) {
    this.byRule = new Map(
      config.map(({ rule, level }) => [rule.name, { level, findings: 0, stacks: 0, unchecked: 0 }]),
    );
  }

  addStack(diagnostics: readonly AuditDiagnostic[]): void {
    this.stacks++;
    for (const [rule, counts] of this.byRule) {
      const own = diagnostics.filter((diagnostic) => diagnostic.rule === rule);
      const findings = own.filter(({ code }) => code === rule).length;
      counts.findings += findings;
      counts.stacks += Math.sign(findings);
      counts.unchecked += own.length - findings;
      this.unchecked += own.length - findings;
      this[counts.level === "mandatory" ? "errors" : "warnings"] += findings;
    }
  }

  text(unusedExemptions: number, colors: Colors): string {
    const width = Math.max(...[...this.byRule.keys()].map((rule) => rule.length));
    const row = (rule: string, level: string, ...numbers: (string | number)[]) =>
      `${rule.padEnd(width)}  ${level.padEnd(9)}${numbers.map((cell) => String(cell).padStart(11)).join("")}`;
    const rows = [...this.byRule].map(([rule, of]) => row(rule, of.level, of.findings, of.stacks, of.unchecked));
    const totals = [
      plural(this.errors, "error"),
      plural(this.warnings, "warning"),
      this.unchecked && `${this.unchecked} unchecked`,
      unusedExemptions && plural(unusedExemptions, "unused exemption"),
    ];
    const header = colors.bold(row("Rule", "Level", "Findings", "Stacks", "Unchecked"));
    const last = `Audited ${plural(this.stacks, "stack")}: ${totals.filter(Boolean).join(", ")}.`;
    return `${[header, ...rows, "", last].join("\n")}\n`;
  }
}
