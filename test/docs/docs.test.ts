import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";
import { parse } from "yaml";
import { CODES } from "../../components/codes";
import { argumentsPage, PAGE } from "../../scripts/arguments-page";
import { checkUserData } from "../../userdata/check";

const ROOT = join(__dirname, "../..");
const pages = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].map((page) => ({
  page,
  text: readFileSync(join(ROOT, page), "utf8"),
}));

function samples(language) {
  const found = pages.flatMap(({ page, text }) =>
    Array.from(text.matchAll(new RegExp(`^( *)\`\`\`${language}\\n([^]*?)^\\1\`\`\``, "gm")), ([, indent, code]) => ({
      page,
      code: code.replace(new RegExp(`^${indent}`, "gm"), ""),
    })),
  );
  assert.notEqual(found.length, 0);
  return found;
}

describe("the manual", function () {
  this.timeout(10 * 60_000);

  it("lists the arguments and outputs as the code has them", () => {
    assert.equal(readFileSync(PAGE, "utf8"), argumentsPage(), "Run: npx tsx scripts/arguments-page.ts");
  });

  it("explains every code of the component and of the agent", () => {
    const found = (file, pattern) => readFileSync(join(ROOT, file), "utf8").match(pattern);
    const agents = found("agent/ec2_host/codes.py", /(?<=^ {4}")[a-z-]+/gm);
    assert.deepEqual(found("docs/errors.md", /(?<=^\| `)[a-z\d-]+/gm), [...CODES, ...agents]);
  });

  it("has TypeScript samples that compile", () => {
    const files = new Map(samples("ts").map(({ page, code }, index) => [join(ROOT, `${page}.${index}.ts`), code]));
    const { config } = ts.readConfigFile(join(ROOT, "tsconfig.json"), ts.sys.readFile);
    const { options } = ts.parseJsonConfigFileContent(config, ts.sys, ROOT);
    options.paths = { ...options.paths, "ec2-host/policies": ["./policies/crossguard.ts"] };
    const host = ts.createCompilerHost(options);
    host.readFile = (file) => files.get(file) ?? ts.sys.readFile(file);
    const program = ts.createProgram([...files.keys()], options, host);
    const diagnostics = [...files.keys()].flatMap((file) => {
      const source = program.getSourceFile(file);
      return [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)];
    });
    assert.equal(ts.formatDiagnostics(diagnostics, host), "");
  });

  it("has shell, JSON and YAML samples that parse", async () => {
    for (const { page, code } of samples("sh")) assert.deepEqual(await checkUserData(`#!/bin/bash\n${code}`), [], page);
    for (const { code } of samples("json")) JSON.parse(code);
    for (const { code } of samples("yaml")) parse(code);
  });

  it("names only npm scripts and files that exist", () => {
    const { scripts } = require("../../package.json");
    for (const { page, text } of pages) {
      for (const [, name] of text.matchAll(/npm run ([\w:]+)/g)) assert.ok(name in scripts, `${page}: ${name}`);
      for (const [, link] of text.matchAll(/\]\((?!https?:)([^)#]+)/g)) {
        assert.ok(existsSync(join(ROOT, dirname(page), link)), `${page}: ${link}`);
      }
    }
  });
});
