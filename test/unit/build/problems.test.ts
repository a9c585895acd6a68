import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildUserData, describeProblem, isError, type PartInput, type ProblemCode } from "../../../userdata/build";
import { BUILD_CODES } from "../../../userdata/build/problem";
import { FINDINGS } from "../../../userdata/check";
import { build } from "../../support/build";

const TAB = "#cloud-config\npackages:\n  - git\n\t- podman\n";
const SCRIPT = { content: "#!/bin/sh\ntrue\n" };
const NOISE = { content: `#!/bin/sh\n# ${randomBytes(20000).toString("base64")}\n` };
const nested = (depth: number): object => (depth === 0 ? {} : { a: nested(depth - 1) });

/** Each error's code and place. */
async function errors(...args: Parameters<typeof build>): Promise<string[]> {
  const { userData, problems } = await build(...args);
  assert.equal(userData, undefined);
  return problems
    .filter(isError)
    .map(({ code, argument, file, line, column }) => [code, argument, file, line, column].filter(Boolean).join(" "));
}

const CASES: [what: string, parts: PartInput[], code: ProblemCode, place: string][] = [
  ["no #!", [{ content: "echo hi" }], "no-header", "userData[0] 1 1"],
  ["two sources", [{ file: "a", content: "b" }], "bad-part", "userData[0]"],
  ["no source", [{}], "bad-part", "userData[0]"],
  ["an empty list of files", [{ files: [] }], "bad-part", "userData[0].files"],
  ["a missing file", [{ file: "none.sh" }], "unreadable-file", "userData[0] none.sh"],
  ["too much text", [{ content: "x".repeat(2 ** 20 + 1) }], "part-too-large", "userData[0]"],
  ["1,000 parts", Array(1000).fill(SCRIPT), "too-many-parts", "userData"],
  ["a function in a config", [{ config: { a: () => 1 } }], "bad-config-object", "userData[0].config"],
  ["a config that is too deep", [{ config: nested(51) }], "bad-config-object", "userData[0].config"],
  ["an unused variable", [{ ...SCRIPT, vars: { port: "1" } }], "unused-var", "userData[0].vars.port"],
  ["vars on an object", [{ config: { packages: ["a"] }, vars: { a: "1" } }], "unused-var", "userData[0].vars"],
  [
    "an early part after a late one",
    [SCRIPT, { ...SCRIPT, beforeVolumes: true }],
    "before-volumes-order",
    "userData[0]",
  ],
  [
    "a cloud-config that would run early without the flag",
    [{ ...SCRIPT, beforeVolumes: true }, { config: { packages: ["a"] } }],
    "before-volumes-order",
    "userData[1]",
  ],
  ["env on an object", [{ config: { packages: ["a"] }, env: { A: "1" } }], "env-not-supported", "userData[0].env"],
  [
    "env on a cloud-config",
    [{ content: "#cloud-config\npackages: [a]", env: { A: "1" } }],
    "env-not-supported",
    "userData[0].env",
  ],
  ["a bad env name", [{ ...SCRIPT, env: { "A;B": "1" } }], "bad-env", "userData[0].env.A;B"],
  ["a NUL in env", [{ ...SCRIPT, env: { A: "\0" } }], "bad-env", "userData[0].env.A"],
  ["PowerShell among others", [SCRIPT, { content: "<powershell>1</powershell>" }], "part-not-alone", "userData[1]"],
  ["a module list", [{ config: { cloud_init_modules: ["ssh"] } }], "replaced-module-list", "userData[0]"],
  [
    "a list against a string",
    [{ config: { groups: "a" } }, { config: { groups: ["b"] } }],
    "merge-conflict",
    "userData[1]",
  ],
  [
    "other merge rules",
    [{ config: { runcmd: ["a"] } }, { config: { merge_how: "dict(replace)" } }],
    "merge-not-append",
    "userData[1]",
  ],
  ["random data past the limit", [SCRIPT, NOISE], "too-large", "userData"],
];

describe("faults in parts", () => {
  for (const [what, parts, code, place] of CASES) {
    it(`include ${what}`, async () => {
      assert.deepEqual(await errors(parts, {}, { loader: "#cloud-boothook\n" }), [`${code} ${place}`]);
    });
  }

  it("include files that are missing, folders, too large or not UTF-8", async () => {
    const folder = mkdtempSync(join(tmpdir(), "parts-"));
    writeFileSync(join(folder, "large.sh"), "x".repeat(2 ** 20 + 1));
    writeFileSync(join(folder, "wide.sh"), Buffer.from("\ufeff#!/bin/sh\n", "utf16le"));
    const files = ["none.sh", ".", "large.sh", "wide.sh"].map((name) => join(folder, name));
    const { problems } = await buildUserData([{ files }]);
    rmSync(folder, { recursive: true });
    assert.deepEqual(
      problems.map(({ code, file }) => [code, file]),
      ["unreadable-file", "unreadable-file", "part-too-large", "not-utf8"].map((code, index) => [code, files[index]]),
    );
  });

  it("give the limit and each part's size when the whole is too large", async () => {
    const [{ message }] = (await build([SCRIPT, NOISE])).problems;
    assert.match(
      message,
      new RegExp(String.raw`16384.*userData\[0\]\D+15\b.*userData\[1\]\D+${NOISE.content.length}\b`),
    );
  });

  it("name the key at which two cloud-configs conflict", async () => {
    const { problems } = await build([{ config: { ntp: { servers: "a" } } }, { config: { ntp: { servers: ["b"] } } }]);
    assert.match(problems.find(({ code }) => code === "merge-conflict").message, /ntp\.servers/);
  });

  it("point into the author's file, through CRLF, vars and joined files", async () => {
    const files = { "a.yml": "\ufeff\r\n#cloud-config\r\nbootcmd:\r\n  - ${more}\r\n", "tab.yml": TAB };
    const found = await errors([{ files: ["a.yml", "tab.yml"], vars: { more: "a\n  - b\n  - c" } }], files);
    assert.deepEqual(found, ["yaml-tab userData[0] tab.yml 4 1"]);
  });

  it("point at the variable whose value holds them", async () => {
    const part = { content: "#cloud-config\npackages:\n  - ${more}\n", vars: { more: "git\n\t- podman" } };
    assert.deepEqual(await errors([part]), ["yaml-tab userData[0] 3 5"]);
  });

  it("point into a string as it was typed, and into an object by path", async () => {
    const content = `\n${TAB.replace(/^/gm, "    ")}`;
    assert.deepEqual(await errors([{ content }, { config: { write_files: [{ path: "/a", content: { a: 1 } }] } }]), [
      "yaml-tab userData[0] 5 5",
      "wrong-type userData[1].config.write_files[0].content.a",
    ]);
  });

  it("are found beside unknown parts and unknown values", async () => {
    const pending = { content: `${TAB}hostname: \${name}\n`, vars: { name: undefined } };
    assert.deepEqual(await errors([undefined, { content: TAB }, pending]), [
      "yaml-tab userData[1] 4 1",
      "yaml-tab userData[2] 4 1",
    ]);
  });

  it("are not made up for a value that is unknown", async () => {
    const content = "#cloud-config\nwrite_files:\n  - {path: /a, encoding: b64, content: '${data}'}\n";
    assert.deepEqual(await build([{ content, vars: { data: undefined } }]), { problems: [] });
  });

  it("are described in one line that ends in the code", () => {
    const problem = { severity: "error", argument: "userData[0]", code: "yaml-tab", message: "Why." } as const;
    assert.deepEqual(
      [{}, { line: 4, column: 1 }, { file: "a.yml", line: 4, column: 1 }].map((at) =>
        describeProblem({ ...problem, ...at }),
      ),
      [
        "userData[0]: Why. [yaml-tab]",
        "userData[0] (line 4:1): Why. [yaml-tab]",
        "userData[0] (a.yml:4:1): Why. [yaml-tab]",
      ],
    );
  });

  it("have a case and a section of docs/findings.md for each code", () => {
    // Only the command warns of an empty part, and its tests have that case.
    const seen = new Set(["empty-part", ...CASES.map(([, , code]) => code)]);
    assert.deepEqual([...seen].filter((code) => !(code in FINDINGS)).sort(), [...BUILD_CODES].sort());
    const [, section] = readFileSync(join(__dirname, "../../../docs/findings.md"), "utf8").split("\n## Parts\n");
    assert.deepEqual(
      [...section.matchAll(/^### (.+)/gm)].map(([, code]) => code),
      BUILD_CODES,
    );
  });
});
