import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { checkUserData, fixUserData } from "../../../userdata/check";
import { loadYaml } from "../../../userdata/yaml";
import { mutations } from "../../oracle/mutate";
import { config, mime, part } from "./cases";
import { CORPUS } from "./corpus";

const fix = async (text, options?) => Buffer.from(await fixUserData(Buffer.from(text), options)).toString();
const command = (item) => config("runcmd:", `  - ${item}`);
const file = (...lines) => config("write_files:", "  - path: /a", ...lines);

// biome-ignore format: one case a line
const MENDED = [
  ["a byte order mark", `\ufeff${command("a")}`, command("a")],
  ["the header", "# Cloud Config\nruncmd: [a]\n", config("runcmd: [a]")],
  ["the shebang", "#/bin/sh\na\n", "#!/bin/sh\na\n"],
  ["blank lines before the shebang", "\n\n#!/bin/sh\na\n", "#!/bin/sh\na\n"],
  ["a tab that stands for two spaces", config("runcmd:", "  - a", "\t- b"), config("runcmd:", "  - a", "  - b")],
  ["a tab that stands for four", file("\tcontent: a"), file("    content: a")],
  ["tabs after indicators and at the end", config("runcmd:\t", "  -\ta", "timezone:\tUTC\t# b"), config("runcmd:", "  - a", "timezone: UTC # b")],
  ["no tab in a Makefile", file("\tcontent: |", "      all:", "      \tcc"), file("    content: |", "      all:", "      \tcc")],
  ["a long file that is all tabs", config("runcmd:", ...Array(700).fill("\t- uptime")), config("runcmd:", ...Array(700).fill("  - uptime"))],
  ["a colon in a command", command("echo 'a: on' now # note"), command("'echo ''a: on'' now' # note")],
  ["a # in a command", command('echo "a #1"'), command(`'echo "a #1"'`)],
  ["a shell test", command("[ -f a ] || b"), command("'[ -f a ] || b'")],
  ["a negation", command("! a"), command("'! a'")],
  ["a quoted program", command('"$A" b'), command(`'"$A" b'`)],
  ["a word in list form", command("[chmod, 0755, a]"), command("[chmod, '0755', a]")],
  ["bare permissions", file("    permissions: 644"), file("    permissions: '0644'")],
  ["several at once, around accents", "\ufeff# cloud-config\nruncmd:\n\t- echo é: ✓\n\t- *.sh\n", config("runcmd:", "  - 'echo é: ✓'", "  - '*.sh'")],
  ["a raw MIME part", mime(part("text/cloud-config", command("echo a: b"))), mime(part("text/cloud-config", command("'echo a: b'")))],
  ["a template", `## template: jinja\n${command("echo a: b")}`, `## template: jinja\n${command("'echo a: b'")}`],
];

const UNTOUCHED = [
  ["a tab that fits two levels", config("a:", "    b:", "\tc: 1")],
  ["tabs that a here-document may need", config("runcmd:", "\t- |", "\t\tcat <<-E", "\t\t\tE")],
  ["a tab inside a command", command("echo a\tb")],
  ["an Ansible task", command("shell: a")],
  ["a list with a fault in it", command("[curl, http://a/?b]")],
  ["a # that may start a comment", command("*.sh # all")],
  ["gzip", gzipSync(command("echo a: b"))],
  ["text that is not UTF-8", Buffer.from(command("echo é: b"), "latin1")],
];

describe("fixUserData", () => {
  for (const [what, before, after] of MENDED) {
    it(`mends ${what}, with LF and with CRLF`, async () => {
      assert.equal(await fix(before), after);
      assert.equal(await fix(before.replaceAll("\n", "\r\n")), after.replaceAll("\n", "\r\n"));
      assert.deepEqual(await checkUserData(after), []);
    });
  }

  for (const [what, data] of UNTOUCHED) {
    it(`leaves alone ${what}`, async () => {
      assert.ok((await checkUserData(data)).some(({ severity }) => severity === "error"));
      assert.deepEqual(await fixUserData(Buffer.from(data)), Buffer.from(data));
    });
  }

  it("leaves alone what is silenced or ignored", async () => {
    const silenced = file("    permissions: 644 # ec2-host: ignore bad-permissions");
    assert.equal(await fix(silenced), silenced);
    assert.equal(await fix(command("! a"), { ignore: ["unquoted-command"] }), command("! a"));
  });

  it("reaches a fixed point, and never breaks a config that loaded", async () => {
    const seeds = CORPUS.filter(({ file }) => /^(?:yaml|schema|header)/.test(file)).map(({ data }) => String(data));
    for (const text of mutations(seeds, 1000, 1)) {
      const once = await fix(text);
      assert.equal(await fix(once), once);
      assert.ok(loadYaml(once).ok || !(loadYaml(text).value instanceof Map), JSON.stringify([text, once]));
    }
  });
});
