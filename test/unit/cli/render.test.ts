import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { buildUserData } from "../../../userdata/build";
import { assertRefused, GOOD, project, TABBED, useCommand } from "./command";

const SCRIPT = "#!/bin/sh\necho ${port} ${HOME} é\n";

describe("ec2-host render", () => {
  useCommand();

  it("writes the bytes that the component builds, which check accepts", async () => {
    const { at, run, json } = project({ "a.sh": SCRIPT, "b.yaml": GOOD });
    const { status, bytes } = run(["render", "a.sh", "b.yaml", "--var", "port=80"]);
    const { userData } = await buildUserData([{ file: at("a.sh"), vars: { port: "80" } }, { file: at("b.yaml") }]);
    assert.deepEqual([status, bytes], [0, Buffer.from(userData.bytes)]);
    assert.deepEqual(json(["check", "-"], { input: bytes }), []);
  });

  it("writes a lone part unwrapped, however it was saved", () => {
    const input = `\ufeff${SCRIPT.replaceAll("\n", "\r\n")}`;
    const { stdout } = project().run(["render", "-", "--var", "port=a=$&"], { input });
    assert.equal(stdout, "#!/bin/sh\necho a=$& ${HOME} é\n");
  });

  it("takes a folder's files in order of name, without notes and backups", () => {
    const others = { "d/README.md": "# Parts", "d/1.sh~": SCRIPT, "d/.DS_Store": "\0" };
    const { run } = project({ "d/2.sh": SCRIPT, "d/1.sh": "#!/bin/sh\ntrue\n", ...others });
    const { status, stdout } = run(["render", "d"]);
    assert.deepEqual([status, stdout], [0, run(["render", "d/1.sh", "d/2.sh"]).stdout]);
  });

  it("gzips what does not fit, and can write base64", () => {
    const large = `#!/bin/sh\n${"echo hello\n".repeat(2000)}`;
    const { run } = project({ large });
    const { bytes } = run(["render", "large"]);
    assert.equal(gunzipSync(bytes).toString(), large);
    assert.equal(run(["render", "large", "--base64"]).stdout, bytes.toString("base64"));
  });

  it("warns of an empty part", () => {
    const { status, stderr } = project({ a: GOOD }).run(["render", "a", "-"], { input: "" });
    assert.match(stderr, /^<stdin>: warning: .* \[empty-part\]\n$/);
    assert.equal(status, 0);
  });

  it("writes nothing when a part has an error, and names its place", () => {
    const { status, stdout, stderr } = project({ a: SCRIPT, b: TABBED }).run(["render", "a", "b"]);
    assert.match(stderr, /^b:3:1: error: .*\]\n$/);
    assert.deepEqual([status, stdout], [1, ""]);
  });

  it("names files, not the component's arguments", () => {
    const noise = Buffer.from(Array.from({ length: 30000 }, (_, i) => Math.sin(i) * 1e6)).toString("base64");
    const { status, stderr } = project({ "d/a b.sh": `#!/bin/sh\n# ${noise}\n`, b: GOOD }).run([
      "render",
      "d/a b.sh",
      "b",
    ]);
    assert.match(stderr, /d\/a b.sh: \d+ bytes/);
    assert.doesNotMatch(stderr, /userData/);
    assert.equal(status, 1);
  });

  it("writes nothing when a file is missing or a variable is unused", () => {
    const { run } = project({ a: SCRIPT });
    for (const [extra, message] of [
      ["missing", /missing: no such file/],
      ["--var=prot=80", /prot/],
    ] as const) {
      const result = run(["render", "a", extra]);
      assertRefused(result, message);
      assert.equal(result.stdout, "");
    }
  });
});
