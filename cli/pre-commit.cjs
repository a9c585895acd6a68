#!/usr/bin/env node
// Runs the command from pre-commit's clone of this repository, and builds it there on first use. pre-commit's own
// Node support cannot: it installs globally from git, and npm then leaves out the build tools.
const { execSync } = require("node:child_process");
const { cpSync, existsSync, mkdtempSync, renameSync, rmSync } = require("node:fs");
const path = require("node:path");

const root = path.join(__dirname, "..");
const dist = path.join(root, "dist");

/** Builds in a copy, so that an interrupted run leaves nothing half made, and the tools need not be kept. */
function build() {
  const copy = mkdtempSync(`${root}-build-`);
  try {
    cpSync(root, copy, { recursive: true, filter: (file) => path.basename(file) !== ".git" });
    const steps = "npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run build -- command";
    execSync(steps, { cwd: copy, stdio: ["ignore", "ignore", "inherit"] });
    // Another repository's hook may have been quicker.
    if (!existsSync(dist)) renameSync(path.join(copy, "dist"), dist);
  } finally {
    rmSync(copy, { recursive: true });
  }
}

try {
  if (!existsSync(dist)) build();
} catch (error) {
  console.error(`ec2-host: the hook could not build the command, and will try again next time. ${error.message}`);
  process.exit(2);
}
require(path.join(dist, "cli.js"));
