// The builder shares its table of headers with the checker. A change to it can change user data, and so replace hosts.
import assert from "node:assert/strict";
import { HEADERS } from "../../../userdata/part-types";
import { build, textOf } from "../../support/build";

const FIRST = "#cloud-config\npackages: [a]\n";
const MERGES = "Merge-Type: list(append)+dict(no_replace,recurse_list,recurse_str)+str()\n";

/** The whole message for `FIRST` and one more part. */
const message = (type: string, text: string, moreHeaders: string) => `\
Content-Type: multipart/mixed; boundary="==ec2-host=="
MIME-Version: 1.0

--==ec2-host==
Content-Type: text/cloud-config; charset="utf-8"
Content-Disposition: attachment; filename="cloud-config"

${FIRST}
--==ec2-host==
Content-Type: ${type}; charset="utf-8"
Content-Disposition: attachment; filename="002-part"
${moreHeaders}
${text}
--==ec2-host==--
`;

const CASES: [text: string, type: string, moreHeaders?: string][] = [
  ["#!/bin/sh\ntrue\n", "text/x-shellscript"],
  ["#cloud-boothook\n#!/bin/sh\ntrue\n", "text/cloud-boothook"],
  ['#cloud-config-archive\n- "#!/bin/sh\\ntrue"\n', "text/cloud-config-archive"],
  ['#cloud-config-jsonp\n[{"op": "add", "path": "/hostname", "value": "a"}]\n', "text/cloud-config-jsonp"],
  ["#include\nhttps://example.com/a\n", "text/x-include-url"],
  ["#include-once\nhttps://example.com/a\n", "text/x-include-once-url"],
  ["#part-handler\ndef list_types():\n    return []\n", "text/part-handler"],
  ["## template: jinja\n#!/bin/sh\necho {{ v1.region }}\n", "text/jinja2"],
  ["## template: jinja\n#cloud-config\nhostname: {{ v1.region }}\n", "text/jinja2", MERGES],
  ["apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n", "application/node.eks.aws"],
  ["#Part-Handler\ndef list_types():\n    return []\n", "text/part-handler"],
  ["  #part-handler\ndef list_types():\n    return []\n", "text/part-handler"],
];

describe("the bytes for each header", () => {
  for (const [text, type, moreHeaders = ""] of CASES) {
    it(`are pinned for ${JSON.stringify(text.slice(0, 32))}`, async () => {
      assert.equal(
        await textOf([{ content: FIRST }, { file: "part" }], { part: text }),
        message(type, text, moreHeaders),
      );
    });
  }

  it("are pinned for every header in the table", () => {
    const firstWords = [FIRST, ...CASES.map(([text]) => text)].map((text) => /^#!|.*/.exec(text)?.[0]);
    assert.deepEqual(
      [...HEADERS.keys()].filter((header) => !firstWords.includes(header)),
      [],
    );
  });

  it("keep cloud-configs apart only around a part that may hold more of them", async () => {
    const apart = [];
    for (const [text, type] of CASES) {
      const parts = [{ content: FIRST }, { file: "part" }, { config: { packages: ["b"] } }];
      const { userData } = await build(parts, { part: text });
      if (userData.labels["cloud-config-2"]) apart.push(type);
    }
    assert.deepEqual(apart, [
      "text/cloud-config-archive",
      "text/cloud-config-jsonp",
      "text/x-include-url",
      "text/x-include-once-url",
      "text/jinja2",
    ]);
  });
});
