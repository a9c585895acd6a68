import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { inflateSync } from "node:zlib";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { unzipSync } from "fflate";
import { agentPayload, loaderText } from "../../../components/agent/bundle";
import * as protocol from "../../../components/agent/protocol";
import { encodeReport, report } from "./reports";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const withFiles = (files) => ({ attempt: 0, volumes: [], secret: null, logs: { group: "/g", journal: true, files } });

describe("the loader", () => {
  it("has not changed by one byte, which would replace every host", () => {
    assert.equal(sha256(loaderText()), "d7a3edb3b98acfa5245942ff02c9dd7a2dccadf1e54a961c33a5a918cd6eeff8");
  });

  it("is an ASCII boothook of under 3 KB", () => {
    assert.match(loaderText(), /^#cloud-boothook\n#!\/usr\/bin\/python3 -I\n[ -~\n]+$/);
    assert.ok(loaderText().length < 3000);
  });

  it("finds the document by the name and the layout that every loader ever launched expects", () => {
    assert.equal(protocol.documentPrefix("db-role"), `ec2-host-${sha256("db-role").slice(0, 16)}-`);
    const [step] = JSON.parse(protocol.documentContent(agentPayload(), withFiles({}))).mainSteps;
    const archive = unzipSync(inflateSync(Buffer.from(step.inputs.runCommand[0], "base64")));
    assert.ok("__main__.py" in archive && "ec2_host/__init__.py" in archive);
  });
});

describe("the document", () => {
  it("is the same in every time zone", () => {
    const code = `process.stdout.write(require(${JSON.stringify(require.resolve("../../../components/agent/bundle"))}).agentPayload())`;
    const env = { ...process.env, TZ: "Pacific/Kiritimati" };
    assert.ok(execFileSync(process.execPath, ["-r", "tsx/cjs", "-e", code], { env }).toString() === agentPayload());
  });

  it("needs no parser once the build has defined its payload", () => {
    const [{ text }] = buildSync({
      entryPoints: [require.resolve("../../../components/agent/bundle")],
      define: { BUILT_AGENT_PAYLOAD: JSON.stringify(agentPayload()) },
      ...{ bundle: true, platform: "node", packages: "external", write: false, logLevel: "error" },
    }).outputFiles;
    const built = { exports: {} };
    new Function("module", "require", text)(built, require);
    assert.ok(built.exports.agentPayload() === agentPayload() && !text.includes("@lezer"));
  });

  it("stays under SSM's 64 KB with the most log files, 25 volumes and a hand-over", () => {
    const text = (bytes) => randomBytes(bytes / 2).toString("hex");
    const volume = {
      key: text(30),
      volumeId: text(22),
      deviceName: "/dev/xvdba",
      sizeGiB: 65536,
      mountPath: text(100),
    };
    const settings = {
      ...withFiles(Object.fromEntries(Array.from({ length: 20 }, () => [text(100), text(256)]))),
      volumes: Array(25).fill({ ...volume, fileSystem: "ext4", mayFormat: false }),
      readyWhen: text(1000),
      beforeVolumes: Array(20).fill(text(40)),
      handOver: {
        predecessors: Array(10).fill(text(20)),
        served: { id: text(20), devices: Object.fromEntries(Array.from({ length: 25 }, () => [text(22), "/dev/sdf"])) },
        snapshots: Array(25).fill(text(22)),
        keys: Array(3).fill(text(80)),
      },
    };
    const { length } = protocol.documentContent(agentPayload(), settings);
    assert.ok(length < 64_000, `${length} bytes`);
  });

  it("keeps any path intact, on one comment line, with no parameter reference", () => {
    const paths = fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("{", "{{ x }}", "\\", "\n")));
    const check = (pieces) => {
      const settings = withFiles({ app: pieces.join("") });
      const content = protocol.documentContent("", settings);
      const [, line] = JSON.parse(content).mainSteps[0].inputs.runCommand;
      assert.deepEqual(JSON.parse(line.slice(1)), settings);
      assert.ok(line.startsWith("#") && !line.includes("\n") && !content.includes("{{"));
    };
    fc.assert(fc.property(paths, check), { seed: 1 });
  });

  it("hashes its settings and not the agent's code", () => {
    const hash = (code, files) => protocol.settingsHash(protocol.documentContent(code, withFiles(files)));
    assert.equal(hash("old", {}), hash("new", {}));
    assert.notEqual(hash("old", {}), hash("old", { app: "/a" }));
  });
});

describe("a report", () => {
  it("is told apart from anything else in the parameter", () => {
    assert.deepEqual(protocol.decodeReport(encodeReport(report())), report());
    for (const value of [protocol.NO_REPORT, "", encodeReport(null), encodeReport({})]) {
      assert.equal(protocol.decodeReport(value), undefined);
    }
  });

  it("asks for another attempt only after a problem", () => {
    const reports = [undefined, report({ attempt: 4 }), report({ attempt: 4, problems: ["a", "b"] })];
    assert.deepEqual(reports.map(protocol.nextAttempt), [0, 4, 5]);
  });
});
