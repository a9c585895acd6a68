import { type Config, type RuleFinding, rules } from "../../policies/rules";
import type { Diagnostic } from "../formats/format";
import { type JsonFile, placeFinder } from "./json-file";

export type AuditDiagnostic = Required<Diagnostic>;

export const DESCRIPTIONS: Record<string, string> = {
  ...Object.fromEntries(rules.map(({ name, description }) => [name, description])),
  unchecked: "The export hides a value that a rule needs.",
  "unused-exemption": "An exemption matches no finding.",
};

/** In the order of the export, so that one resource's findings stay together. */
export function findingDiagnostics(file: JsonFile, findings: readonly RuleFinding[]): AuditDiagnostic[] {
  if (findings.length === 0) return [];
  const placeOf = placeFinder(file.text, "urn");
  return findings
    .map(({ rule, urn, level, message, unchecked }): AuditDiagnostic => {
      const { line, column } = placeOf(urn);
      const severity = level === "mandatory" ? "error" : "warning";
      return { file: file.name, line, column, severity, code: unchecked ? "unchecked" : rule, message, urn, rule };
    })
    .sort((a, b) => a.line - b.line || a.column - b.column);
}

/** To be called after the last stack. */
export function unusedExemptions(file: JsonFile, config: Config): AuditDiagnostic[] {
  const placeOf = placeFinder(file.text, "resource");
  const message =
    "This exemption matches no finding in these stacks. Unless it is for another one, correct or remove it.";
  return config
    .filter(({ level }) => level !== "disabled")
    .flatMap(({ rule: { name: rule }, exemptions }) => {
      const section = file.text.search(new RegExp(String.raw`"${rule}"\s*:`));
      return exemptions.unused().map(({ resource }): AuditDiagnostic => {
        const { line, column } = placeOf(resource, section);
        const code = "unused-exemption";
        return { file: file.name, line, column, severity: "warning", code, message, urn: resource, rule };
      });
    });
}
