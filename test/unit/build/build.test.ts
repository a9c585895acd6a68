import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { split } from "shlex";
import { toYaml, writeConfig } from "../../../userdata/build/write-yaml";
import { readParts } from "../../../userdata/check";
import { loadYaml } from "../../../userdata/yaml";
import { awkwardText, awkwardValue, build, bytesOf, textOf } from "../../support/build";

const SEEDED = { seed: 20270102, numRuns: 150 };
const script = (body) => ({ content: `#!/bin/sh\n${body}\n` });
const filenames = (mime) => Array.from(mime.matchAll(/filename="(.*)"/g), (match) => match[1]);
const configOf = (text) => loadYaml(text).value;

describe("the bytes of user data, where any change replaces every host", () => {
  const parts = [
    { files: ["lib/common.sh", "C:\\app dir\\app.sh"], vars: { port: "80" }, env: { Z: "it's", A: "1" } },
    { config: { runcmd: ["echo one", ["ls", "-l"]], write_files: [{ path: "/a", content: "x\n\ny\n" }] } },
    { content: "#cloud-config\nruncmd: [echo two]\nfinal_message: café\nswap: {size: 10}" },
    { content: "#!/usr/bin/python3\nprint('日本')\n", env: { A: "b" } },
  ];
  const files = { "lib/common.sh": "#!/bin/bash\nset -e", "C:\\app dir\\app.sh": "echo ${port} $A $Z\n" };

  it("are pinned for a multipart message", async () => {
    const python = `#!/bin/sh
export A=b
printf %s '#!/usr/bin/python3
print('"'"'日本'"'"')
' >"$0.run" && chmod 700 "$0.run" && "$0.run"
status=$?
rm -f "$0.run"
exit $status
`;
    assert.equal(
      await textOf(parts, files, { loader: "#cloud-boothook\n#!/bin/sh\n" }),
      `Content-Type: multipart/mixed; boundary="==ec2-host=="
MIME-Version: 1.0

--==ec2-host==
Content-Type: text/cloud-boothook; charset="utf-8"
Content-Disposition: attachment; filename="ec2-host"

#cloud-boothook
#!/bin/sh

--==ec2-host==
Content-Type: text/x-shellscript; charset="utf-8"
Content-Disposition: attachment; filename="001-app.sh"

#!/bin/bash
export A=1
export Z='it'"'"'s'
set -e
echo 80 $A $Z

--==ec2-host==
Content-Type: text/cloud-config; charset="utf-8"
Content-Disposition: attachment; filename="cloud-config"

#cloud-config
final_message: "caf\\u00e9"
runcmd:
  - "echo one"
  -
    - ls
    - "-l"
  - "echo two"
swap:
  size: 10
write_files:
  - content: |
      x

      y
    path: /a

--==ec2-host==
Content-Type: text/x-shellscript; charset="utf-8"
Content-Disposition: attachment; filename="then-004-inline"
Content-Transfer-Encoding: base64

${Buffer.from(python).toString("base64").replace(/.{76}/g, "$&\n")}
--==ec2-host==--
`,
    );
  });

  it("are pinned for gzip", async () => {
    const big = script(Array.from({ length: 2000 }, (_, line) => `echo line ${(line * 7919) % 1009}`).join("\n"));
    const { userData } = await build([big]);
    assert.equal(userData.gzipped, true);
    assert.equal(gunzipSync(userData.bytes).toString(), big.content);
    assert.equal(
      createHash("sha256").update(userData.bytes).digest("hex"),
      "6b4723aa4e9e0410ddf8cc20b3c618b9c333e6e66bff4bdbfa791858a62bb75b",
    );
  });

  it("do not depend on CRLF, a byte order mark, the folder or the order of keys", async () => {
    const saved = Object.entries(files).map(([name, text]) => [`/x/${name}`, `\ufeff${text.replaceAll("\n", "\r\n")}`]);
    const [first, second, ...rest] = parts;
    const again = [
      { ...first, files: saved.map(([name]) => name), env: { A: "1", Z: "it's" } },
      { config: Object.fromEntries(Object.entries(second.config).reverse()) },
      ...rest,
    ];
    assert.equal(await textOf(again, Object.fromEntries(saved)), await textOf(parts, files));
  });

  it("stay plain up to the limit exactly", async () => {
    const sized = (bytes) => [script(`#${"x".repeat(bytes - 12)}`)];
    assert.equal((await bytesOf(sized(16384))).length, 16384);
    assert.equal((await build(sized(16385))).userData.gzipped, true);
  });
});

describe("parts", () => {
  it("go out unwrapped when alone", async () => {
    for (const content of ["#cloud-config\n# why\npackages: [git]\n", "<powershell>\necho 1\n</powershell>\n"]) {
      assert.equal(await textOf([{ content }]), content);
    }
    assert.equal(await textOf([]), "");
  });

  it("are wrapped when cloud-init would take them for MIME", async () => {
    const mail = script("echo 'MIME-Version: 1.0 é'");
    assert.deepEqual(
      readParts(await bytesOf([mail])).map(({ text }) => text),
      [mail.content],
    );
  });

  it("lose the blank lines and indentation of a template literal", async () => {
    const content = "\n\n    #!/bin/sh\n    if true; then\n      echo\n\n    fi\n  ";
    assert.equal(await textOf([{ content }]), "#!/bin/sh\nif true; then\n  echo\n\nfi\n");
  });

  it("have only the listed vars filled in", async () => {
    const part = { ...script("echo ${a} ${HOME} $${a} $a"), vars: { a: "$& ${a}" } };
    assert.equal(await textOf([part]), "#!/bin/sh\necho $& ${a} ${HOME} ${a} $a\n");
    assert.equal(await textOf([script("echo $${a}")]), "#!/bin/sh\necho $${a}\n");
  });

  it("are named so that scripts and runcmd run in the order listed", async () => {
    const parts = [{ file: "z é.sh" }, { config: { packages: ["a"] } }, script("true"), { config: { runcmd: ["x"] } }];
    const names = filenames(await textOf([...parts, { file: "a.sh" }], { "z é.sh": "#!/bin/sh", "a.sh": "#!/bin/sh" }));
    assert.deepEqual(names, ["001-z_.sh", "cloud-config", "003-inline", "then-005-a.sh"]);
  });

  it("tell the author's name for each MIME file name", async () => {
    const { userData } = await build([{ file: "dir/é.sh" }, { config: { packages: ["a"] } }], {
      "dir/é.sh": "#!/bin/sh",
    });
    assert.deepEqual(userData.labels, { "001-_.sh": "é.sh", "cloud-config": "userData[1]" });
  });

  it("merge: lists append, maps merge and a later scalar wins", async () => {
    const text = await textOf([
      { content: "#cloud-config\npackages: [a]\npackage_update: true\nntp: {enabled: true, servers: [x]}" },
      { config: { packages: ["b"], package_update: false, ntp: { servers: ["y"] } } },
    ]);
    const expected = { package_update: false, packages: ["a", "b"], ntp: { enabled: true, servers: ["x", "y"] } };
    assert.deepEqual(configOf(text), toYaml(expected));
  });

  it("property: any object is read back equal", () => {
    fc.assert(
      fc.property(awkwardValue, (value) => {
        const config = toYaml({ value });
        assert.deepEqual(configOf(writeConfig(config).text), config);
      }),
      { ...SEEDED, numRuns: 1000 },
    );
  });

  it("property: any text in env stays one word, through MIME", async () => {
    await fc.assert(
      fc.asyncProperty(awkwardText, async (value) => {
        const [first] = readParts(await bytesOf([{ ...script("true"), env: { V: value } }, script("true")]));
        assert.deepEqual(split(first.text.slice("#!/bin/sh\n".length)), ["export", `V=${value}`, "true"]);
      }),
      SEEDED,
    );
  });
});
