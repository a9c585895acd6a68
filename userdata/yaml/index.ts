import { parseDocument } from "yaml";
import type { YamlValue } from "./value";

export { type YamlMap, type YamlScalar, YamlTimestamp, type YamlValue } from "./value";

/** Where and why loading stopped. `problem` and `fix` never quote the text. */
export interface YamlFailure {
  offset: number;
  line: number;
  column: number;
  problem: string;
  fix: string;
}

export type YamlResult = { ok: true; value: YamlValue } | { ok: false; failure: YamlFailure };

/** Loads one YAML document as cloud-init does. An empty document is null. Never throws. */
export function loadYaml(text: string): YamlResult {
  const document = parseDocument(text, { version: "1.1", intAsBigInt: true, uniqueKeys: false });
  const [error] = document.errors;
  if (!error) return { ok: true, value: document.toJS({ mapAsMap: true }) };
  const { line = 1, col: column = 1 } = error.linePos?.[0] ?? {};
  return {
    ok: false,
    failure: { offset: error.pos[0], line, column, problem: "This is not valid YAML", fix: "Correct the syntax." },
  };
}
