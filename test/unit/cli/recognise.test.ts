import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { recognise } from "../../../cli/check/recognise";

const CONFIG = "#cloud-config\npackages: [git]\n";
const SCRIPT = "#!/usr/bin/env bash\ntrue\n";
const mime = (type: string) =>
  `Content-Type: multipart/mixed; boundary="b"\nMIME-Version: 1.0\n\n--b\nContent-Type: ${type}\n\nhello\n--b--\n`;

const CASES: Record<string, [file: string, content: string | Buffer][]> = {
  "user data": [
    ["web.yaml", CONFIG],
    ["bom.yaml", `\ufeff${CONFIG}`],
    ["utf16.yaml", Buffer.from(`\ufeff${CONFIG}`, "utf16le")],
    ["crlf.yaml", "# cloud-config\r\npackages: [git]\r\n"],
    ["misspelt.yaml", "#cloud_config\npackages: [git]\n"],
    ["licensed.yaml", `---\n# Copyright\n\n${CONFIG}`],
    ["hook", "#cloud-boothook\n#!/bin/sh\n"],
    ["urls", "#include\nhttps://example.com/a\n"],
    ["parts.txt", mime("text/x-shellscript")],
    ["web.yaml.j2", `## template: jinja\n${CONFIG}`],
    ["web_user_data.sh", SCRIPT],
    ["cloud-init/setup.sh", SCRIPT],
    ["user-data.sh", "echo no header\n"],
    ["user-data.gz", gzipSync(CONFIG)],
    ["cloud-init.yaml", "runcmd:\n  - no header\n"],
  ],
  template: [
    ["web.yaml.tftpl", CONFIG],
    ["web.tpl.yml", CONFIG],
    ["web.yaml.j2", CONFIG],
    ["userdata.sh.tpl", SCRIPT],
    ["web.tftpl", `## template: jinja\n${CONFIG}`],
  ],
  "something else": [
    ["build.sh", SCRIPT],
    ["main.c", "#include <stdio.h>\n"],
    ["notes.md", "# Cloud-Config\n"],
    ["notes.yaml", "# cloud-config is written by the next step\nsteps: []\n"],
    ["secret.yaml", "kind: Secret\ndata: |\n  #cloud-config\n"],
    ["main.ts", `const data = \`\n${CONFIG}\`;\n`],
    ["mail.eml", mime("text/html")],
    ["user_data.tf", 'locals { a = "b" }\n'],
    ["user_data.py", "#!/usr/bin/env python3\n"],
    ["userdata.json", "{}"],
    ["tasks/cloud-init.yml", "- name: Install\n  apt: {name: cloud-init}\n"],
    ["config.toml", "## template: jinja\n\n# Settings\nversion = 2\n"],
    ["cloud-init/mime-part.yml", "---\nruncmd: [date]\n"],
    ["cloud-init/meta-data", "instance-id: a\n"],
    ["cloud-init/network-config.yaml", "version: 2\n"],
  ],
};

describe("recognising user data in a folder", () => {
  for (const [kind, cases] of Object.entries(CASES)) {
    for (const [file, content] of cases) {
      it(`takes ${file} for ${kind}`, () => {
        assert.equal(recognise(`/repository/${file}`, Buffer.from(content)) ?? "something else", kind);
      });
    }
  }
});
