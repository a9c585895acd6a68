/** Usage: lint-python.ts [FOLDER…]. Lints and type-checks the Python, installing the two tools on first use. */
import path from "node:path";
import execa from "execa";
import { cacheFolder, fillOnce } from "../sandbox/cache";

const ROOT = path.resolve(__dirname, "..");
const TYPED_FOLDERS = ["agent", "sandbox/fake_aws", "test/oracle"];
/** The last mypy that can check code for Python 3.9. */
const PACKAGES = ["python=3.12", "mypy<1.20", "ruff", "types-pyyaml", "jinja2"];

async function main(folders: string[]): Promise<void> {
  const tools = path.join(cacheFolder(), "python-lint");
  await fillOnce(tools, () =>
    execa("micromamba", ["create", "-y", "-q", "-p", tools, "-c", "conda-forge", ...PACKAGES]),
  );
  const run = async (folder: string, tool: string, ...args: string[]): Promise<void> => {
    const options = { cwd: path.join(ROOT, folder), stdio: "inherit", reject: false } as const;
    if ((await execa(path.join(tools, "bin", tool), args, options)).failed) process.exitCode = 1;
  };
  await run(".", "ruff", "check", ...folders);
  await run(".", "ruff", "format", "--check", ...folders);
  for (const folder of folders.length > 0 ? folders : TYPED_FOLDERS) {
    await run(folder, "mypy", "--strict", "--ignore-missing-imports", ".");
  }
}

main(process.argv.slice(2)).catch((error: Error) => {
  console.error(`Python was NOT checked. It needs micromamba on the PATH: ${error.message}`);
  process.exitCode = 1;
});
