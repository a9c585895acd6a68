// Compares the loader and the checker with real cloud-init.
// EC2_HOST_MUTATIONS=10000 runs the long version, and EC2_HOST_SEED picks other inputs.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { deriveTable, TABLE_FILE } from "../../scripts/cloud-config-table";
import { checkUserData, FINDINGS, type Finding } from "../../userdata/check";
import { loadYaml } from "../../userdata/yaml";
import { CASES } from "../unit/check/cases";
import { CORPUS, readLabelled } from "../unit/check/corpus";
import { LOADS, REFUSED } from "../unit/check/yaml-cases";
import { exact } from "./exact";
import { mutations } from "./mutate";
import { askCloudInit, askPyYaml, type CloudInitReport, unpackedCloudInit } from "./oracle";

const COUNT = Number(process.env.EC2_HOST_MUTATIONS ?? 300);
const SEED = Number(process.env.EC2_HOST_SEED ?? 1);

const working = (kinds: RegExp) =>
  CORPUS.filter(({ file, verdict }) => verdict !== "error" && kinds.test(file)).map(({ data }) => String(data));
const toBytes = (texts: (string | Buffer)[]) => texts.map((text) => Buffer.from(text));
const hasError = (findings: Finding[]) => findings.some(({ severity }) => severity === "error");

/** PyYAML loads a value that contains itself. The checker refuses it, as one of its stated limits. */
const isWithinLimits = (text: string) => loadYaml(text).failure?.reason !== "limit";

/** Whether cloud-init itself shows that something is lost. Many faults are silent, so this proves only one direction. */
function showsLoss({ failures, unhandled, warnings, scripts }: CloudInitReport): boolean {
  const complains = warnings.some((warning) =>
    /^(?:Failed loading|Failed calling|Ignoring jinja|Could not render|No path)/.test(warning),
  );
  return (
    complains ||
    failures.length > 0 ||
    unhandled.length > 0 ||
    scripts.some(({ shebang, body }) => body.trim() && !shebang)
  );
}

describe("the checker against real cloud-init", function () {
  this.timeout(900_000);
  before(() => unpackedCloudInit());

  it("loads what PyYAML loads, as the same values", async () => {
    const seeds = LOADS.map(([text]) => text);
    const inputs = [
      ...seeds,
      ...REFUSED.map(([text]) => text),
      ...mutations([...seeds, ...working(/^(?:yaml|schema)/)], COUNT * 10, SEED).filter(isWithinLimits),
    ];
    const reports = await askPyYaml(toBytes(inputs));
    for (const [index, report] of reports.entries()) {
      const ours = loadYaml(inputs[index]);
      assert.deepEqual(
        ours.ok ? exact(ours.value) : "refused",
        report.loads ? report.value : "refused",
        JSON.stringify(inputs[index]),
      );
    }
    assert.ok(
      reports.filter(({ loads }) => loads).length > reports.length / 5,
      "too few inputs load to compare values",
    );
  });

  for (const version of ["25.1", "22.4"] as const) {
    it(`says that a cloud-config is dropped exactly when ${version} drops it`, async () => {
      const bodies = working(/^(?:yaml|schema)/).flatMap((text) => text.match(/(?<=^#cloud-config\n).+/s) ?? []);
      const inputs = mutations(bodies, COUNT, SEED)
        .map((body) => `#cloud-config\n${body}`)
        .filter(isWithinLimits);
      for (const [index, report] of (await askCloudInit(toBytes(inputs), version)).entries()) {
        const findings = await checkUserData(inputs[index]);
        const weDrop = findings.some(({ problem }) => problem.includes("drops the whole cloud-config"));
        const itDrops = report.warnings.some((warning) =>
          /^Failed (?:loading yaml|at merging(?!.*empty cloud config))/.test(warning),
        );
        assert.equal(weDrop, itDrops, JSON.stringify(inputs[index]));
        if (showsLoss(report)) assert.ok(hasError(findings), JSON.stringify(inputs[index]));
      }
    });
  }

  it("has an error for each case and each mutated message in which cloud-init shows a loss", async () => {
    const written = Object.entries(CASES).flatMap(([group, cases]) => (group === "other agents" ? [] : cases));
    // Cases with a warning are those whose loss is in doubt, or is of nothing.
    const inputs = [
      ...written.flatMap(([, data, finding = ""]) => (finding.startsWith("W") || !String(data).trim() ? [] : [data])),
      ...mutations(working(/^(?:mime|merge|hook|script|archive)/), COUNT, SEED),
    ];
    for (const [index, report] of (await askCloudInit(toBytes(inputs))).entries()) {
      const findings = await checkUserData(inputs[index]);
      const isExcused = findings.some(({ code }) => code === "no-header");
      if (showsLoss(report) && !isExcused) assert.ok(hasError(findings), JSON.stringify(String(inputs[index])));
    }
  });

  it("has a finding wherever the schema of a labelled case fails, and a schema finding nowhere else", async () => {
    const cases = CORPUS.filter(({ file, verdict }) => verdict !== "error" && /^(?:yaml|schema)/.test(file));
    for (const [index, report] of (await askCloudInit(cases.map(({ data }) => data))).entries()) {
      const findings = await checkUserData(cases[index].data);
      const fails = report.schema_errors.length + report.deprecations.length > 0;
      assert.ok(
        fails ? findings.length > 0 : findings.every(({ code }) => FINDINGS[code].kind !== "schema"),
        cases[index].file,
      );
    }
  });

  it("has the table that the script derives from the package", async () => {
    assert.deepEqual(JSON.parse(readFileSync(TABLE_FILE, "utf8")), JSON.parse(JSON.stringify(await deriveTable())));
  });
});

describe("the checker on public user data", () => {
  const folder = process.env.EC2_HOST_CORPUS ?? join(__dirname, "../../../shared/corpus");

  it("has an error exactly where the label does, or where bash cannot parse a script", async function () {
    if (!existsSync(join(folder, "public.tsv"))) {
      console.warn(
        "NOT RUN: public user data is no part of this project. Point EC2_HOST_CORPUS at public.tsv's folder.",
      );
      this.skip();
    }
    for (const { file, verdict, data } of readLabelled(folder, "public")) {
      const isFaulty = hasError(await checkUserData(data));
      if (isFaulty === (verdict === "error")) continue;
      assert.ok(isFaulty, `${file} has no error`);
      // The labels do not look inside scripts. With -n, bash only parses.
      const [{ scripts }] = await askCloudInit([data]);
      assert.ok(
        scripts.some(({ body }) => spawnSync("bash", ["-n"], { input: body }).status === 2),
        `${file} has a false error`,
      );
    }
  });
});
