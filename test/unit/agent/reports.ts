import { deflateSync } from "node:zlib";

/** A report from a host that has applied its settings and is still booting, with some fields changed. */
export function report(fields = {}) {
  const quiet = { waitingFor: [], problems: [], warnings: [], boot: null, lines: [], lineCount: 0 };
  return { settings: "hash", attempt: 0, ...quiet, ...fields };
}

export const encodeReport = (value) => deflateSync(JSON.stringify(value)).toString("base64");
