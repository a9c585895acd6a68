import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, cpSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { parse } from "yaml";
import { cli, GOOD, project, TABBED, useCommand } from "./command";
import { exported, INLINE_DISK, instance } from "./stacks";

const fromRoot = (file: string) => path.join(__dirname, "../../..", file);
const manual = readFileSync(fromRoot("docs/command.md"), "utf8");
const samples = (language: string) =>
  manual
    .split(`\`\`\`${language}\n`)
    .slice(1)
    .map((rest) => rest.split("```")[0]);

describe("the command's manual", () => {
  useCommand();

  it("has shell samples that run", () => {
    const { folder, at } = project({
      "bin/.keep": "",
      "web.yaml": GOOD,
      "web.yaml.tftpl": "#cloud-config\nruncmd:\n  - echo ${port}\n",
      "common.sh": "#!/bin/sh\ngreet() { echo hello; }\n",
      "setup.sh": "#!/bin/sh\ngreet\n",
      "stacks/prod.json": exported(instance("db", INLINE_DISK)),
    });
    symlinkSync(cli, at("bin/ec2-host"));
    const env = { PATH: [at("bin"), path.dirname(process.execPath), process.env.PATH].join(path.delimiter) };
    const output = execFileSync("sh", ["-ec", samples("sh").join("")], { cwd: folder, env, encoding: "utf8" });
    assert.match(output, /^Checked 1 file.*Audited 1 stack: 0 errors, 0 warnings\.\n$/s);
  });

  it("has a pre-commit hook that picks the user data out of the changed files", () => {
    const [{ id, args }] = parse(samples("yaml")[0]).repos[0].hooks;
    const hook = parse(readFileSync(fromRoot(".pre-commit-hooks.yaml"), "utf8")).find((each) => each.id === id);
    const [script, ...entry] = hook.entry.split(" ");
    const changed = { "README.md": TABBED, "build.sh": "#!/bin/sh\nif\n", "web.yaml": `\ufeff${GOOD}` };
    const { folder, at } = project({ ...changed, [`clone/${script}`]: "" });
    copyFileSync(fromRoot(script), at(`clone/${script}`));
    cpSync(path.dirname(cli), at("clone/dist"), { recursive: true });

    const output = execFileSync(at(`clone/${script}`), [...entry, ...args, ...Object.keys(changed)], { cwd: folder });
    assert.equal(String(output), "Checked 1 file: no problems. Fixed 1 file.\n");
  });
});
