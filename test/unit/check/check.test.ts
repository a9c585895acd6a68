import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { checkUserData, FINDINGS, readParts } from "../../../userdata/check";
import { mutations } from "../../oracle/mutate";
import { base64, bash, CASES, config, encodedPart, mime, part } from "./cases";
import { CORPUS } from "./corpus";

const summary = async (data) =>
  (await checkUserData(data)).map(({ severity, code, line }) =>
    `${severity[0].toUpperCase()} ${code} ${line ?? ""}`.trim(),
  );
const everyInput = [
  ...Object.values(CASES).flatMap((cases) => cases.map(([, data]) => data)),
  ...CORPUS.map(({ data }) => data),
];
const texts = everyInput.map(String).filter((text) => text.length < 2000 && !text.includes("\ufffd"));

describe("checkUserData", () => {
  for (const [group, cases] of Object.entries(CASES)) {
    describe(group, () => {
      for (const [why, data, ...expected] of cases)
        it(why, async () => assert.deepEqual(await summary(data), expected));
    });
  }

  it("agrees with each labelled case on whether it has an error, and on the line", async () => {
    for (const { file, verdict, line, data } of CORPUS) {
      const findings = await checkUserData(data);
      assert.equal(
        findings.some(({ severity }) => severity === "error"),
        verdict === "error",
        file,
      );
      if (verdict === "warn") assert.ok(findings.length > 0, file);
      if (line)
        assert.ok(
          findings.some((finding) => finding.line === Number(line)),
          file,
        );
    }
  });

  it("gives the column in the author's file through an archive inside a MIME part", async () => {
    const entry = "- content: |\n    runcmd:\n      - |\n        echo 'a";
    const [{ line, column }] = await checkUserData(mime(part("text/cloud-config-archive", entry)));
    assert.deepEqual({ line, column }, { line: 10, column: 14 });
  });

  it("gives the place inside an encoded part", async () => {
    const [finding] = await checkUserData(
      mime(part("text/plain", bash("a")), encodedPart("text/cloud-config", config("fqdn:\tb"))),
    );
    assert.equal(finding.line, 14);
    assert.deepEqual(finding.part, { number: 2, line: 2, column: 6 });
    assert.equal(finding.edits, undefined);
  });

  it("names the nearest key", async () => {
    assert.match((await checkUserData(config("pakcages: [a]")))[0].fix, /Write packages\./);
    assert.match((await checkUserData(config("ntp: {server: [a]}")))[0].fix, /Did you mean servers\?/);
  });

  it("leaves the size to the caller on request", async () => {
    assert.deepEqual(await checkUserData(bash("#".repeat(20000)), { ignoreSize: true }), []);
  });

  it("finds the same with CRLF as with LF", async () => {
    const place = async (text) =>
      (await checkUserData(text)).map(({ code, severity, line, column }) => [code, severity, line, column]);

    for (const text of texts.filter((text) => !text.includes("\r"))) {
      assert.deepEqual(await place(text.replaceAll("\n", "\r\n")), await place(text), text);
    }
  });

  it("never throws, never quotes the data, and keeps each finding inside the text", async () => {
    const marked = texts.map((text) => text.replace(/\b(?:a|app|git|uptime|echo|one)\b/g, "s3cr3t"));
    for (const text of [...marked, ...mutations(marked, 1500, 1)]) {
      for (const { problem, fix, line = 1, code, severity } of await checkUserData(text)) {
        assert.doesNotMatch(problem + fix, /s3cr3t|undefined/);
        assert.ok(line <= text.split("\n").length, text);
        assert.ok(FINDINGS[code].kind !== "schema" || severity === "warning");
      }
    }
  });

  it("never throws on arbitrary bytes", async () => {
    const start = fc.constantFrom("", "\x1f\x8b", "\xff\xfe", "#cloud-config\n", "#!/bin/sh\n", "MIME-Version: 1\n");
    const property = fc.asyncProperty(start, fc.uint8Array(), async (head, tail) => {
      assert.ok(Array.isArray(await checkUserData(Buffer.concat([Buffer.from(head, "latin1"), tail]))));
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });

  describe("silencing", () => {
    const silencer = "# ec2-host: ignore unknown-key";
    it("works on the line and alone on the line above", async () => {
      assert.deepEqual(await summary(config(`aaa: 1 ${silencer}`, "bbb: 1", silencer, "ccc: 1", "ddd: 1")), [
        "W unknown-key 3",
        "W unknown-key 6",
      ]);
    });
    it("silences only the codes that it names", async () => {
      assert.deepEqual(await summary(config(`runcmd: a ${silencer}`)), ["E wrong-type 2"]);
      assert.deepEqual(await summary(config(`apt_update: true ${silencer}, deprecated-key`)), []);
    });
    it("works inside an encoded part", async () => {
      assert.deepEqual(await summary(mime(encodedPart("text/cloud-config", `aaa: 1 ${silencer}`))), []);
    });
  });

  describe("limits", () => {
    const aliases = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]`);
    const nestedMime = Array.from(
      { length: 30 },
      (_, n) => `MIME-Version: 1\nContent-Type: multipart/mixed; boundary=b${n}\n\n--b${n}\n`,
    );
    const bombs = {
      "a gzip bomb": gzipSync(Buffer.alloc(2 ** 25)),
      "many small gzip bombs": mime(...Array(5).fill(encodedPart("application/gzip", gzipSync("#".repeat(2 ** 19))))),
      "a gzip bomb in a file": config(
        `write_files: [{path: /a, encoding: gz+b64, content: ${base64(gzipSync(Buffer.alloc(2 ** 25)))}}]`,
      ),
      "an alias bomb": config("k0: &a0 [a]", ...aliases),
      "an alias inside its own anchor": config("k: &a [*a]"),
      "deep brackets": config(`k: ${"[".repeat(9000)}`),
      "deep lists": config("- ".repeat(9000)),
      "deep MIME": nestedMime.join(""),
      "deep substitutions": bash("$(".repeat(9000)),
      "deep functions": bash("a() ".repeat(60000)),
      "many parts": mime(...Array(600).fill("\n#!/bin/sh")),
      "a huge file": Buffer.alloc(2 ** 26, "#"),
    };
    for (const [name, data] of Object.entries(bombs)) {
      it(`refuses ${name}`, async () => {
        const errors = (await checkUserData(data, { ignoreSize: true })).filter(({ severity }) => severity === "error");
        assert.deepEqual(
          errors.map(({ code }) => code),
          ["too-complex"],
        );
        assert.ok(readParts(data).length <= 500);
      });
    }
  });

  it("has a case and a section of docs/findings.md for each code", async () => {
    const seen = new Set(["too-complex"]);
    for (const data of everyInput) for (const { code } of await checkUserData(data)) seen.add(code);
    assert.deepEqual([...seen].sort(), Object.keys(FINDINGS).sort());
    const page = readFileSync(join(__dirname, "../../../docs/findings.md"), "utf8");
    const [checkersSections] = page.split("\n## Parts\n");
    assert.deepEqual(
      [...checkersSections.matchAll(/^### (.+)/gm)].map(([, code]) => code),
      Object.keys(FINDINGS),
    );
  });
});

describe("readParts", () => {
  it("gives every leaf through base64, gzip, MIME and archives", () => {
    const message = mime(
      encodedPart("application/x-gzip", gzipSync(bash("one"))),
      part("text/cloud-config-archive", "- 'two: 2'\n- {type: a/b, content: three}"),
    );
    assert.deepEqual(readParts(base64(gzipSync(message))), [
      { number: 1, type: "text/x-shellscript", text: bash("one") },
      { number: 2, type: "text/cloud-config", text: "two: 2" },
      { number: 3, type: "a/b", text: "three" },
    ]);
  });

  it("gives text that cloud-init never reaches, because anyone can still read it", () => {
    const good = mime(part("text/x-shellscript", bash("a")));
    const hidden = [
      mime(part("text/plain", "s3cr3t")).replace('"B"', '"C"'),
      `${good}s3cr3t`,
      good.replace("--B", "s3cr3t\n--B"),
      `${base64(bash("s3cr3t"))}\n`,
      gzipSync(gzipSync("s3cr3t")),
      Buffer.from(`\ufeff${bash("s3cr3t")}`, "utf16le"),
    ];
    for (const data of hidden)
      assert.ok(
        readParts(data).some(({ text }) => text.includes("s3cr3t")),
        String(data),
      );
  });
});
