import path from "node:path";
import { pathToFileURL } from "node:url";
import type { Result, Tool } from "sarif";
import { version } from "../../package.json";
import type { Diagnostic, Format } from "./format";
import { jsonArray } from "./json";

const SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json";

/** SARIF 2.1.0. `descriptions` holds a sentence for each code. */
export function sarifFormat(descriptions: Record<string, string>): Format {
  const rules = Object.entries(descriptions).map(([id, text]) => ({ id, shortDescription: { text } }));
  const tool: Tool = { driver: { name: "ec2-host", version, rules } };
  const run = `{"tool":${JSON.stringify(tool)},"columnKind":"utf16CodeUnits","results":`;
  return jsonArray(toResult, `{"$schema":"${SCHEMA}","version":"2.1.0","runs":[${run}`, "}]}");
}

function toResult({ file, line, column, severity, code, message, urn }: Diagnostic): Result {
  const physicalLocation = { artifactLocation: { uri: toUri(file) }, region: { startLine: line, startColumn: column } };
  const logicalLocations = urn ? [{ fullyQualifiedName: urn, kind: "resource" }] : undefined;
  return {
    ruleId: code,
    level: severity,
    message: { text: message },
    locations: [{ physicalLocation, logicalLocations }],
  };
}

/** Relative to the working folder where it can be: code scanning matches such paths to the repository's files. */
function toUri(file: string): string {
  const relative = path.relative("", file);
  const names = relative.split(path.sep);
  return names[0] === ".." || path.isAbsolute(relative)
    ? pathToFileURL(file).href
    : names.map(encodeURIComponent).join("/");
}
