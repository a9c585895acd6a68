// Lets each npm script work on a fresh clone. It is JavaScript because nothing that runs TypeScript is there yet.
const { execSync } = require("node:child_process");
const { existsSync } = require("node:fs");
const { join } = require("node:path");

const root = join(__dirname, "..");

if (!existsSync(join(root, "node_modules", "tsx"))) {
  console.error("Installing the npm packages, once.");
  execSync("npm ci --ignore-scripts --include=dev", { cwd: root, stdio: ["ignore", process.stderr, "inherit"] });
}
