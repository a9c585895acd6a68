import { posix } from "node:path";
import type { Values } from "../arguments/values";
import { type Refusal, refusal } from "../refusal";
import { known, knownValues } from "../sdk/unknown";

/** The periods that CloudWatch Logs accepts, and 0, which keeps logs for ever. */
const RETENTION_DAYS = [
  0, 1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653,
];
const MAX_LOG_FILES = 20;
const MAX_PATH_BYTES = 255;
const MAX_SECRETS_BYTES = 65536;

const NAME = /^\w[\w.-]{0,99}$/;
const NAME_RULE = 'Use up to 100 letters, digits, "_", "." and "-", starting with a letter, a digit or "_".';

/** Directories that the system or the agent uses before volumes are mounted. */
const SYSTEM_DIRECTORIES = ["/", "/tmp", "/usr", "/var", "/var/lib", "/var/log"];
/** Likewise, with everything below them. */
const SYSTEM_TREES = [
  ...["/bin", "/boot", "/dev", "/etc", "/lib", "/lib64", "/proc", "/run", "/sbin", "/sys"],
  ...["/usr/bin", "/usr/lib", "/usr/lib64", "/usr/sbin"],
  ...["/var/lib/cloud", "/var/lib/ec2-host", "/var/lock", "/var/run"],
];

/** `logs` with its values resolved. One that is unknown in preview is `undefined`. */
interface KnownLogs {
  readonly retentionDays?: number;
  readonly files: Record<string, string | undefined>;
}

export function agentProblems({ logs, secrets }: Values): Refusal[] {
  return [
    ...logsProblems({ retentionDays: known(logs.retentionDays), files: knownValues(known(logs.files) ?? {}) }),
    ...secretsProblems(knownValues(secrets)),
  ];
}

export function logsProblems({ retentionDays, files }: KnownLogs): Refusal[] {
  const problems: Refusal[] = [];
  if (retentionDays !== undefined && !RETENTION_DAYS.includes(retentionDays)) {
    problems.push(
      refusal(
        "out-of-range",
        `logs.retentionDays is ${retentionDays}, but CloudWatch only offers ` +
          `${RETENTION_DAYS.slice(1).join(", ")} days. Choose one of them, or 0 to keep logs for ever.`,
      ),
    );
  }
  const entries = Object.entries(files);
  if (entries.length > MAX_LOG_FILES) {
    const cause = `logs.files has ${entries.length} entries, but the limit is ${MAX_LOG_FILES}.`;
    problems.push(refusal("out-of-range", `${cause} Join some with globs.`));
  }
  for (const [name, pattern] of entries) {
    if (!NAME.test(name)) problems.push(bad(`logs.files has the name ${JSON.stringify(name)}. ${NAME_RULE}`));
    else if (pattern !== undefined) problems.push(...pathProblems(`logs.files.${name}`, pattern));
  }
  return problems;
}

/** Checks the names, and the values that are known. No message holds a value. */
export function secretsProblems(secrets: Record<string, string | undefined>): Refusal[] {
  const problems = Object.keys(secrets)
    .filter((name) => !NAME.test(name))
    .map((name) => bad(`secrets has the name ${JSON.stringify(name)}, which names a file. ${NAME_RULE}`));
  const bytes = Buffer.byteLength(JSON.stringify(secrets));
  if (bytes > MAX_SECRETS_BYTES) {
    problems.push(
      refusal(
        "out-of-range",
        `secrets take ${bytes} bytes as JSON, but Secrets Manager holds ${MAX_SECRETS_BYTES}. ` +
          "Keep large files in S3 and let the host's role read them.",
      ),
    );
  }
  return problems;
}

/** Checks each volume's `mountPath`, given by the volume's key. */
export function mountPathProblems(mountPaths: Record<string, string | undefined>): Refusal[] {
  const owners = new Map<string, string>();
  return Object.entries(mountPaths).flatMap(([key, path]) => {
    if (path === undefined) return [];
    const argument = `volumes.${key}.mountPath`;
    const malformed = pathProblems(argument, path);
    if (malformed.length > 0) return malformed;
    const directory = normalMountPath(path);
    const owner = owners.get(directory);
    owners.set(directory, owner ?? key);
    const reason =
      owner === undefined ? reasonAgainst(directory) : `volumes.${owner} is mounted there. Choose another.`;
    return reason ? [bad(`${argument} is ${JSON.stringify(path)}, but ${reason}`)] : [];
  });
}

/** An absolute path without `.`, `..`, and doubled or trailing slashes. */
export function normalMountPath(path: string): string {
  return posix.resolve("/", path);
}

function reasonAgainst(directory: string): string | undefined {
  if (SYSTEM_DIRECTORIES.includes(directory) || SYSTEM_TREES.some((tree) => `${directory}/`.startsWith(`${tree}/`))) {
    return "the system uses that directory before volumes are mounted. Choose one such as /data or /var/lib/myapp.";
  }
  if (directory.startsWith("/home/")) {
    return "users are created after volumes are mounted, so that home would belong to root. Mount /home itself, or /data.";
  }
  return undefined;
}

function pathProblems(argument: string, path: string): Refusal[] {
  const stated = `${argument} is ${JSON.stringify(path)}`;
  if (!path.startsWith("/")) return [bad(`${stated}, but it must be a path starting with "/".`)];
  if (/[\p{Cc}\p{Cs}]|\s$/u.test(path))
    return [bad(`${stated}, with a control character or a trailing space. Remove it.`)];
  if (Buffer.byteLength(path) > MAX_PATH_BYTES)
    return [bad(`${argument} is over ${MAX_PATH_BYTES} bytes long. Shorten it.`)];
  return [];
}

function bad(message: string): Refusal {
  return refusal("bad-argument", message);
}
