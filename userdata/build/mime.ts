// These bytes are a stored format: a library's next release could change them, and so replace every host.

export interface MimePart {
  readonly type: string;
  /** Only letters, digits and `_.-`. */
  readonly filename: string;
  readonly text: string;
  /** Whether cloud-init must merge this cloud-config into earlier ones, where it would replace their keys. */
  readonly merges?: boolean;
}

const BOUNDARY = "==ec2-host==";
const MERGE_TYPE = "list(append)+dict(no_replace,recurse_list,recurse_str)+str()";

function writePart({ type, filename, text, merges }: MimePart): string {
  // cloud-init damages raw non-ASCII text, whatever the part's headers say.
  const raw = !/[^\t\n -~]/.test(text) && !text.includes(BOUNDARY);
  return [
    `--${BOUNDARY}`,
    `Content-Type: ${type}; charset="utf-8"`,
    `Content-Disposition: attachment; filename="${filename}"`,
    ...(merges ? [`Merge-Type: ${MERGE_TYPE}`] : []),
    ...(raw ? [] : ["Content-Transfer-Encoding: base64"]),
    "",
    raw ? text : Buffer.from(text).toString("base64").replace(/.{76}/g, "$&\n"),
  ].join("\n");
}

export function writeMultipart(parts: readonly MimePart[]): string {
  const head = `Content-Type: multipart/mixed; boundary="${BOUNDARY}"\nMIME-Version: 1.0\n`;
  return [head, ...parts.map(writePart), `--${BOUNDARY}--\n`].join("\n");
}

/** The parts of a text that `writeMultipart` wrote, as they were written. Any other text is one part. */
export function splitMultipart(text: string): { filename?: string; body: string }[] {
  const parts = text.split(`\n--${BOUNDARY}`).slice(1, -1);
  if (parts.length === 0) return [{ body: text }];
  return parts.map((part) => ({
    filename: /filename="(.*)"/.exec(part)?.[1],
    body: part.slice(part.indexOf("\n\n") + 2),
  }));
}
