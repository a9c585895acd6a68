import type { Edit } from "../positions";

export type Severity = "error" | "warning";

/** "schema" findings are always warnings: the config departs from cloud-init's schema, which cloud-init only logs. */
export type FindingKind = "format" | "mime" | "yaml" | "merge" | "script" | "template" | "config" | "schema";

/** Every code, for SARIF rules and the docs. Codes are stable: add, never rename. */
export const FINDINGS = {
  "too-large": { kind: "format", title: "User data is over EC2's size limit" },
  "too-complex": { kind: "format", title: "User data is past the checker's limits of size or nesting" },
  "not-utf8": { kind: "format", title: "The text is not UTF-8" },
  "bad-gzip": { kind: "format", title: "The gzip data is damaged or packed twice" },
  "leftover-base64": { kind: "format", title: "The instance gets base64 instead of the text" },
  "byte-order-mark": { kind: "format", title: "A byte order mark hides the first line" },
  "no-header": { kind: "format", title: "cloud-init does not recognise the first line" },
  "misspelt-header": { kind: "format", title: "The first line is nearly a header" },
  "misplaced-header": { kind: "format", title: "A header is not on the first line" },
  "empty-config": { kind: "format", title: "The cloud-config holds nothing" },
  "bad-archive": { kind: "format", title: "An entry of a cloud-config archive is malformed" },
  "bad-include": { kind: "format", title: "A line of an include list is not a URL" },
  "bad-json-patch": { kind: "format", title: "A JSON patch is malformed" },

  "mime-not-detected": { kind: "mime", title: "A MIME message is not read as one" },
  "mime-boundary": { kind: "mime", title: "A MIME boundary is missing or does not match" },
  "mime-ignored-text": { kind: "mime", title: "Text lies outside every MIME part" },
  "mime-content-type": { kind: "mime", title: "cloud-init has no handler for a part's type" },
  "mime-encoding": { kind: "mime", title: "A part does not match its transfer encoding" },
  "mime-non-ascii": { kind: "mime", title: "Raw non-ASCII text in a MIME part is damaged" },
  "script-name": { kind: "mime", title: "A script is lost because of its filename" },
  "script-order": { kind: "mime", title: "Scripts run in another order than they are listed" },

  "yaml-tab": { kind: "yaml", title: "A tab stops the YAML from loading" },
  "yaml-syntax": { kind: "yaml", title: "The YAML does not load" },
  "not-a-map": { kind: "yaml", title: "The top level of a cloud-config is not a map" },
  "duplicate-key": { kind: "yaml", title: "A key appears twice in one map" },
  "unquoted-command": { kind: "yaml", title: "YAML reads part of a command as its own syntax" },
  "changed-value": { kind: "yaml", title: "YAML turns text into a number, boolean or date" },
  "folded-lines": { kind: "yaml", title: "YAML joins lines that were meant to stay apart" },

  "merge-loses-value": { kind: "merge", title: "Merging cloud-configs loses a value" },
  "bad-merge-setting": { kind: "merge", title: "A merge setting is malformed or ignored" },

  "no-shebang": { kind: "script", title: "A script does not start with #!" },
  "bad-shebang": { kind: "script", title: "The #! line cannot start an interpreter" },
  "carriage-return": { kind: "script", title: "Carriage returns stay in a script" },
  "shell-syntax": { kind: "script", title: "A shell script has a syntax error" },
  "bash-in-sh": { kind: "script", title: "Bash syntax is given to /bin/sh" },
  "command-list": { kind: "script", title: "A command in list form holds shell syntax" },

  "jinja-syntax": { kind: "template", title: "A jinja template does not render" },
  "jinja-undefined": { kind: "template", title: "A jinja template uses an undefined name" },
  "jinja-not-rendered": { kind: "template", title: "A jinja template is not treated as one" },
  "unrendered-template": { kind: "template", title: "A template's placeholder or directive was not filled in" },
  "stringified-object": { kind: "template", title: "A program wrote an object where it meant a value" },

  "wrong-type": { kind: "config", title: "A module fails on, or ignores, a value of this type" },
  "misspelt-key": { kind: "config", title: "A key is nearly one that cloud-init knows" },
  "misplaced-key": { kind: "config", title: "A known key is at the wrong level" },
  "bad-file": { kind: "config", title: "A write_files entry is not written as meant" },
  "bad-permissions": { kind: "config", title: "A file's permissions are not read as octal" },
  "unknown-owner": { kind: "config", title: "A file's owner does not exist when it is written" },
  "bad-user": { kind: "config", title: "A users entry is not created as meant" },
  "no-default-user": { kind: "config", title: "The users list leaves out the image's usual user" },

  "unknown-key": { kind: "schema", title: "cloud-init does not know this key" },
  "deprecated-key": { kind: "schema", title: "This key is deprecated" },
  "schema-mismatch": { kind: "schema", title: "A value does not fit cloud-init's schema" },
} as const satisfies Record<string, { kind: FindingKind; title: string }>;

export type FindingCode = keyof typeof FINDINGS;

export interface Finding {
  code: FindingCode;
  /** An error: something will not run, or is damaged. A warning: it works, but is suspect. */
  severity: Severity;
  /** From 1, in the text given; for gzip, in the unpacked text. Absent when the finding is about the whole. */
  line?: number;
  column?: number;
  /** The place inside an encoded part, counting parts from 1. `line` is then where that part's body starts. */
  part?: { number: number; line?: number; column?: number };
  /** Cause and consequence, in whole sentences. Never quotes user data. */
  problem: string;
  fix: string;
  /** Present only where there is one right fix. */
  edits?: Edit[];
}
