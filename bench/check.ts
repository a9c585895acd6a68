// `ec2-host check` beside cloud-init's own checker, each in fresh processes. Run `npm run build` first.
// The peer is the library function behind `cloud-init schema -c`, called in a fresh Python process for each file, as that
// command takes one file. The command itself is never started. It imports more, so the ratios understate the gap.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { unpackedCloudInit } from "../test/oracle/oracle";

// Node reads these certificates at every start, which can take longer than the whole check and has nothing to do with it.
delete process.env.NODE_EXTRA_CA_CERTS;

const CLI = join(__dirname, "../dist/cli.js");
const MANY = 1000;
const PEER_SAMPLE = 20;
const PEER = `
import sys
from cloudinit.config import schema
known = schema.get_schema()
assert all(schema.validate_cloudconfig_file(file, known) for file in sys.argv[1:])
`;

/** A valid cloud-config with this many services. No two are the same. */
function cloudConfig(id: number, services: number): string {
  const names = Array.from({ length: services }, (_, index) => `app${id}-${index}`);
  const file = (name: string) =>
    `  - path: /etc/${name}.conf\n    permissions: '0640'\n    content: |\n      name = ${name}\n      port = ${8000 + id}\n`;
  const command = (name: string) => `  - if [ -f /etc/${name}.conf ]; then systemctl enable --now "${name}"; fi\n`;
  const head = `#cloud-config\nhostname: host${id}\npackages: [git, curl]\nusers:\n  - default\n  - {name: deploy, shell: /bin/bash}\n`;
  return `${head}write_files:\n${names.map(file).join("")}runcmd:\n${names.map(command).join("")}`;
}

/** The median time of a command that must succeed, in milliseconds. */
function time(rounds: number, [program = "", ...args]: string[], env = process.env): number {
  const times = Array.from({ length: rounds }, () => {
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(program, args, { env });
    if (status !== 0) throw new Error(`${program} failed:\n${stdout}${stderr}`);
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[rounds >> 1] ?? Number.NaN;
}

async function main(): Promise<void> {
  const { python, packages } = await unpackedCloudInit();
  const folder = mkdtempSync(join(tmpdir(), "ec2-host-bench-"));
  const write = (id: number, services: number) => {
    const file = join(folder, `${id}.yaml`);
    writeFileSync(file, cloudConfig(id, services));
    return file;
  };
  const ours = (rounds: number, files: string[]) => time(rounds, [process.execPath, CLI, "check", ...files]);
  const peer = (rounds: number, files: string[]) =>
    time(rounds, [python, "-c", PEER, ...files], { ...process.env, PYTHONPATH: packages });
  const row = (mine: number, theirs: number) => ({
    "ec2-host (ms)": Math.round(mine),
    "cloud-init (ms)": Math.round(theirs),
    "times faster": Number((theirs / mine).toFixed(1)),
  });
  try {
    const [small, large] = [write(MANY, 3), write(MANY + 1, 75)];
    const many = Array.from({ length: MANY }, (_, id) => write(id, 1 + (id % 20)));
    const oursOnMany = ours(5, many);
    const peerOnSample = many.slice(0, PEER_SAMPLE).reduce((sum, file) => sum + peer(1, [file]), 0);
    console.table({
      "one small file": row(ours(15, [small]), peer(15, [small])),
      "one file of 15 KB": row(ours(15, [large]), peer(15, [large])),
      [`${MANY} files, a process each (scaled from ${PEER_SAMPLE})`]: row(
        oursOnMany,
        (peerOnSample * MANY) / PEER_SAMPLE,
      ),
      [`${MANY} files, the peer looping in one process`]: row(oursOnMany, peer(1, many)),
    });
    console.log(`Node starts in ${Math.round(time(15, [process.execPath, "-e", ""]))} ms.`);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

main();
