import { readFileSync } from "node:fs";
import { join } from "node:path";

export interface Labelled {
  file: string;
  verdict: "error" | "warn" | "ok";
  line?: string;
  why: string;
  data: Buffer;
}

/** The files that a table of verdicts names. `cases.tsv` describes the folder `cases` beside it. */
export function readLabelled(folder: string, name: string): Labelled[] {
  const [columns, ...rows] = readFileSync(join(folder, `${name}.tsv`), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t"));
  return rows.map((row) => ({
    ...Object.fromEntries(columns.map((column, index) => [column, row[index]])),
    data: readFileSync(join(folder, name, row[0])),
  })) as Labelled[];
}

/** Verdicts are cloud-init 25.1's own, except those whose source is model-labelled. */
export const CORPUS = readLabelled(join(__dirname, "fixtures"), "cases");
