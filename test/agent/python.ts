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

export const AGENT_SOURCES = path.join(__dirname, "../../agent");

const envFor = (agent: string) => ({
  PYTHONPATH: [agent, __dirname].join(path.delimiter),
  PYTHONDONTWRITEBYTECODE: "1",
});

export const PYTHON_ENV = envFor(AGENT_SOURCES);

/**
 * Runs a script of this folder that takes JSON on standard input and ends its output with a line of JSON.
 * `agent` is the folder or archive that it imports the agent's modules from.
 */
export async function askPython(script: string, input: unknown = null, agent = AGENT_SOURCES) {
  const options = { input: JSON.stringify(input), env: envFor(agent), cwd: __dirname };
  const { stdout } = await execa(await python39(), [script], options);
  return JSON.parse(stdout.slice(stdout.lastIndexOf("\n") + 1));
}
