import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { scenario } from "../../support/engine";
import { ROOT, rows, story } from "./story";

const run = async (cwd, command, ...args) => (await promisify(execFile)(command, args, { cwd })).stdout;
const install = (cwd, ...packages) =>
  run(cwd, "npm", "install", "--no-audit", "--no-fund", "--prefer-offline", ...packages);
const pack = async (cwd) => join(cwd, (await run(cwd, "npm", "pack", "--silent")).trim().split("\n").at(-1));

const OWN_PACK = `
import { PolicyPack } from "@pulumi/policy";
import { policies } from "ec2-host/policies";

new PolicyPack("own", { policies: [...policies, { name: "own", description: "Passes.", validateResource() {} }] });
`;

describe("the pack, as it is handed out,", function () {
  this.timeout(20 * 60_000);
  let folder: string;
  let project: string;

  // Packs a copy, because packing clears the build output that other tests are using.
  before(async () => {
    folder = fs.mkdtempSync(join(tmpdir(), "ec2-host pack "));
    const source = join(folder, "source");
    fs.cpSync(ROOT, source, { recursive: true, filter: (file) => !/[\\/](node_modules|dist|\.git)$/.test(file) });
    fs.symlinkSync(join(ROOT, "node_modules"), join(source, "node_modules"));
    project = join(folder, "project");
    fs.mkdirSync(project);
    fs.writeFileSync(join(project, "package.json"), '{ "name": "project", "version": "1.0.0" }');
    await install(project, await pack(source));
    // The docs publish the installed folder, which must give the same tarball as a clone's.
    const published = await pack(join(project, "node_modules/ec2-host/policies"));
    assert.ok(fs.readFileSync(published).equals(fs.readFileSync(await pack(join(source, "policies")))));
    fs.renameSync(published, join(folder, "published.tgz"));
  });
  after(() => fs.rmSync(folder, { recursive: true, force: true }));

  /** The story needs the checker and the secrets detector, which load on demand. */
  async function enforces(sandbox, policyPack) {
    const result = await (await story(sandbox, "tab")).preview({ policyPack });
    const expected = ["leak: no-secrets-in-user-data (advisory)", "tab: valid-user-data (mandatory)"];
    assert.deepEqual(rows(result), expected, result.output);
    assert.notEqual(result.code, 0);
  }

  scenario("works from node_modules after a plain install, and in a team's own pack", async (sandbox) => {
    await enforces(sandbox, join(project, "node_modules/ec2-host/policies"));

    // It would hang if it started a server.
    assert.equal(await run(project, process.execPath, "-p", 'require("ec2-host/policies").policies.length'), "8\n");
    await install(project, "@pulumi/policy@1.21", "typescript@5.9");
    fs.writeFileSync(join(project, "PulumiPolicy.yaml"), "runtime: nodejs\n");
    fs.writeFileSync(join(project, "tsconfig.json"), '{ "compilerOptions": { "strict": true, "skipLibCheck": true } }');
    fs.writeFileSync(join(project, "index.ts"), OWN_PACK);
    await enforces(sandbox, project);
  });

  scenario(
    "works as the tarball that `pulumi policy publish` uploads, unpacked and installed elsewhere",
    async (sandbox) => {
      await run(folder, "tar", "-xzf", "published.tgz");
      const unpacked = join(folder, "package");
      await install(unpacked, "--omit=dev");
      assert.match(
        fs.readFileSync(join(unpacked, "dist/pack-third-party-notices.txt"), "utf8"),
        /@pulumi\/policy.*Apache/s,
      );
      await enforces(sandbox, unpacked);
    },
  );
});
