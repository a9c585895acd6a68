import { gunzipSync } from "node:zlib";
import type { SecretLintRuleContext, SecretLintRuleCreator, SecretLintSourceCode } from "@secretlint/types" with {
  "resolution-mode": "import",
};
import { Lines } from "../../../userdata/positions";

export interface Secret {
  readonly line: number;
  /** What it seems to be, with an article. Never its value. */
  readonly kind: string;
}

interface Match {
  readonly index: number;
  readonly kind: string;
}

/** secretlint's messages quote the secret, so only their ids are used. */
const KINDS: Readonly<Record<string, string>> = {
  AWSAccessKeyID: "an AWS access key",
  AWSSecretAccessKey: "an AWS secret access key",
  PrivateKey: "a private key",
  GITHUB_TOKEN: "a GitHub token",
  NPM_ACCESS_TOKEN: "an npm token",
  SLACK_TOKEN: "a Slack token",
  IncomingWebhook: "a Slack webhook",
  BasicAuth: "a password in a URL",
  MongoDBConnection: "a password in a connection string",
  MySQLConnection: "a password in a connection string",
  PostgreSQLConnection: "a password in a connection string",
};

const ACCESS_KEY_PREFIX = /A[KS]IA/;
/** A URL whose credentials have a shell variable or command, or a template's placeholder. */
const FILLED_AT_RUN_TIME = /^[a-z+:]+\/\/[^@\s]*(?:\$[\w{(]|`|\{\{)/i;
/** A word given to a name such as DB_PASSWORD. secretlint knows secrets by their format, which these lack. */
const ASSIGNMENT =
  /(?:passw(?:or)?d|secret|token|api_?key)["']?(?:=| = |: +)["']?([\w!#%*+^@-][\w!#%*+^@./=-]{5,255})(?=["'\s;,]|$)/gi;
/** Names, switches and placeholders are words; nearly every password also has a digit or a symbol. */
const PASSWORD_LIKE = /^(?=.*[A-Za-z])(?=.*[\d!#*+^])(?![A-Z\d_/]+$)/;
/** The name of a secret (`prod/db`, `db-password-2`), or a placeholder (`%PASSWORD%`). */
const REFERENCE = /^[a-z\d_.-]+(?:\/[a-z\d_.-]+)+$|^[%@#].*[%@#]$|^(?:[a-z]+[-_.])+[a-z]*\d{0,2}$|example|changeme/;
/** A file in `write_files` or an `echo … | base64 -d`, on one line or wrapped. */
const BASE64_RUN = /(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{24,}(?:\r?\n *[A-Za-z0-9+/]{4,})*={0,2}/g;
const MAX_UNPACKED_BYTES = 1 << 20;

type Scanner = SecretLintRuleCreator<{ enableIDScanRule?: boolean }>;
let loading: Promise<Scanner[]> | undefined;

/** The lines of a text that hold a secret, in the clear or inside base64. */
export async function findSecrets(text: string): Promise<Secret[]> {
  loading ??= import("@secretlint/secretlint-rule-preset-recommend").then(({ rules }) =>
    rules.filter((rule) => rule.meta.type === "scanner"),
  );
  const scanners = await loading;
  const matches = await scan(scanners, text);
  for (const { index, 0: run } of text.matchAll(BASE64_RUN)) {
    const decoded = decodeText(run);
    const [first] = decoded ? await scan(scanners, decoded) : [];
    if (first) matches.push({ index, kind: `${first.kind}, in base64` });
  }
  return firstOnEachLine(text, matches);
}

function firstOnEachLine(text: string, matches: Match[]): Secret[] {
  const secrets: Secret[] = [];
  const lines = new Lines(text);
  for (const { index, kind } of matches.sort((a, b) => a.index - b.index)) {
    const { line } = lines.positionOf(index);
    if (secrets.at(-1)?.line !== line) secrets.push({ line, kind });
  }
  return secrets;
}

/** Gives nothing for binary data, such as a certificate or a public key. */
function decodeText(base64: string): string | undefined {
  const bytes = Buffer.from(base64, "base64");
  const isGzip = base64.startsWith("H4sI");
  if (!isGzip) return bytes.toString("utf8", 0, 16).includes("\ufffd") ? undefined : bytes.toString();
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES }).toString();
  } catch {
    return undefined;
  }
}

function assignedPasswords(text: string): Match[] {
  return [...text.matchAll(ASSIGNMENT)]
    .filter(({ 1: value = "" }) => PASSWORD_LIKE.test(value) && !REFERENCE.test(value))
    .map(({ index, 0: match, 1: value = "" }) => ({
      index: index + match.length - value.length,
      kind: "a password or token",
    }));
}

/** With access keys, secretlint also reports the ids of accounts, roles and users, which are no secrets. */
function isSecret(messageId: string, fromMatch: string): boolean {
  if (messageId === "AWSAccessKeyID") return ACCESS_KEY_PREFIX.test(fromMatch.slice(0, 4));
  return messageId !== "AWSAccountID" && !FILLED_AT_RUN_TIME.test(fromMatch);
}

/** Calls secretlint's scanners directly: its core keeps a profile of every run, which an audit would never free. */
async function scan(scanners: Scanner[], content: string): Promise<Match[]> {
  const matches: Match[] = [];
  const context: SecretLintRuleContext = {
    sharedOptions: {},
    createTranslator: () => (messageId) => ({ messageId: String(messageId), message: "", data: undefined }),
    ignore() {},
    report({ message: { messageId }, range: [index] }) {
      if (isSecret(messageId, content.slice(index))) matches.push({ index, kind: KINDS[messageId] ?? "an API key" });
    },
  };
  const options = { enableIDScanRule: ACCESS_KEY_PREFIX.test(content) };
  for (const scanner of scanners) {
    const pending = scanner.create(context, options).file?.({ content } as SecretLintSourceCode);
    if (pending) await pending;
  }
  return [...matches, ...assignedPasswords(content)];
}
