import assert from "node:assert/strict";
import fc from "fast-check";
import { awkwardText, awkwardValue, bytesOf } from "../support/build";
import { askCloudInit } from "./oracle";

const script = (word) => ({ content: `#!/bin/sh\necho ${word}\n` });
const file = (path) => ({ config: { write_files: [{ path, content: "é 日本\n" }] } });
const ran = (report, stage = "user") =>
  report.scripts.filter((each) => each.stage === stage).flatMap(({ body }) => body.match(/(?<=echo ).*/g));

for (const version of ["22.4", "25.1"] as const) {
  describe(`built user data in cloud-init ${version}`, function () {
    this.timeout(10 * 60_000);

    async function ask(parts) {
      const [report] = await askCloudInit([await bytesOf(parts)], version);
      assert.deepEqual([report.failures, report.unhandled, report.warnings], [[], [], []]);
      return report;
    }

    it("runs scripts and the merged runcmd in the order listed", async () => {
      const many = Array.from({ length: 11 }, (_, index) => `s${index}`);
      const report = await ask([
        ...many.map(script),
        { config: { runcmd: ["echo r1"] } },
        script("after"),
        { content: "#cloud-config\nruncmd: [echo r2]" },
        script("last"),
      ]);
      assert.deepEqual(ran(report), [...many, "r1", "r2", "after", "last"]);
    });

    it("writes the files of three cloud-configs, and keeps accents and Japanese, through gzip too", async () => {
      const filler = { content: `#!/bin/sh\n${"# filler\n".repeat(3000)}echo café 日本\n` };
      const report = await ask([file("/a"), file("/b"), filler, file("/c")]);
      assert.ok(report.bytes < 16384);
      assert.deepEqual(
        report.files.map(({ path, content }) => path + content),
        ["/aé 日本\n", "/bé 日本\n", "/cé 日本\n"],
      );
      assert.equal(report.scripts[0].body, filler.content);
    });

    it("keeps Jinja templates, boothooks and includes working", async () => {
      const report = await ask([
        { content: "#cloud-boothook\n#!/bin/sh\necho hook\n", env: { A: "1" } },
        { config: { packages: ["a"], package_update: true, hostname: "first" } },
        { content: "## template: jinja\n#cloud-config\npackages: ['{{ v1.region }}']\nhostname: second" },
        { content: "#include\nhttps://example.com/more" },
        { config: { packages: ["c"], package_update: false } },
        { content: "## template: jinja\n#!/bin/sh\necho {{ v1.region }}\n", env: { A: "{{ x }} {% y" } },
      ]);
      assert.deepEqual(ran(report, "boothook"), ["hook"]);
      assert.deepEqual(report.config, { packages: ["a", "us-east-1", "c"], package_update: false, hostname: "second" });
      assert.deepEqual(report.includes, ["https://example.com/more"]);
      assert.equal(report.scripts.at(-1).body, "#!/bin/sh\nexport A='{{ x }} {% y'\necho us-east-1\n");
    });

    it("property: whatever is rendered is read back equal", async () => {
      const count = Number(process.env.EC2_HOST_RENDER_INPUTS ?? 200);
      const samples = fc.sample(fc.tuple(awkwardValue, awkwardText), { seed: 20270102, numRuns: count });
      const bodyOf = (text) => `#!/bin/cat\n${text.replace(/\r+\n/g, "\n")}.\n`;
      const inputs = await Promise.all(
        samples.map(([value, text]) => bytesOf([{ config: { datasource: { value } } }, { content: bodyOf(text) }])),
      );
      const reports = await askCloudInit(inputs, version);
      samples.forEach(([value, text], index) => {
        assert.deepEqual(reports[index].config, JSON.parse(JSON.stringify({ datasource: { value } })));
        assert.equal(reports[index].scripts[0].body, bodyOf(text));
      });
    });
  });
}
