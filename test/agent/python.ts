import path from "node:path";
import execa from "execa";
import { cacheFolder, fillOnce } from "../../sandbox/cache";

/** The oldest Python that the agent meets, and botocore to check its signatures and requests against. */
export async function python39(): Promise<string> {
  const folder = path.join(cacheFolder(), "agent-python");
  const packages = ["python=3.9", "botocore"];
  await fillOnce(folder, () =>
    execa("micromamba", ["create", "-y", "-q", "-p", folder, "-c", "conda-forge", ...packages]),
  );
  return path.join(folder, "bin", "python");
}

export const PYTHON_ENV = {
  PYTHONPATH: [path.join(__dirname, "../../agent"), __dirname].join(path.delimiter),
  PYTHONDONTWRITEBYTECODE: "1",
};

/** Runs a script of this folder that takes JSON on standard input and ends its output with a line of JSON. */
export async function askPython(script: string, input: unknown = null) {
  const options = { input: JSON.stringify(input), env: PYTHON_ENV, cwd: __dirname };
  const { stdout } = await execa(await python39(), [script], options);
  return JSON.parse(stdout.slice(stdout.lastIndexOf("\n") + 1));
}
