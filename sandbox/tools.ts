import fs from "node:fs";
import path from "node:path";
import execa from "execa";
import { globSync } from "tinyglobby";
import { cacheFolder, fillOnce } from "./cache";

const MOTO_VERSION = "5.1.22";
const TERRAFORM_AWS_VERSION = "6.46.0";
const PULUMI_CORE_VERSION = "3.125.0";
export const PULUMI_AWS_VERSION: string = require("@pulumi/aws/package.json").version;

export interface Tools {
  readonly pulumi: string;
  readonly python: string;
  /** conda-forge's Pulumi has no language host and no policy runner. */
  readonly hasLanguageHosts: boolean;
  /** Holds Pulumi's own AWS plugin, where the stand-in cannot be installed. */
  readonly pluginFolder?: string;
  /** What the stand-in for that plugin runs. */
  readonly terraformProvider?: string;
}

export class MissingToolsError extends Error {
  constructor() {
    super(
      "The sandbox needs Pulumi and Python 3.11 or newer (https://www.pulumi.com/docs/install/), or micromamba " +
        "(https://mamba.readthedocs.io), with which it installs the rest. Neither is on the PATH.",
    );
  }
}

/** Finds the programs that the sandbox runs, installing any that are missing into the cache folder. */
export async function installTools(onProgress: (message: string) => void): Promise<Tools> {
  const pulumi = findPulumi();
  const install: Installer = (name, what, commands) => {
    const folder = path.join(cacheFolder(), name);
    return fillOnce(folder, async () => {
      const steps = commands(folder);
      onProgress(`Installing ${what} into ${folder} (once)`);
      for (const [command = "", ...args] of steps) {
        await execa(command, args, { env: { PULUMI_HOME: folder } });
      }
    });
  };
  if (pulumi && !findOnPath("micromamba")) return withOwnAwsPlugin(pulumi, install);
  const tools = await fromCondaForge(install);
  return pulumi ? { ...tools, pulumi, hasLanguageHosts: true } : tools;
}

/** The Pulumi on the PATH, if it can run a Node.js program. A version manager's shims are not links to it. */
function findPulumi(): string | undefined {
  const found = findOnPath("pulumi");
  const places = found ? [fs.realpathSync(found), found] : [];
  return places.find((file) => fs.existsSync(`${file}-language-nodejs`));
}

type Installer = (name: string, what: string, commands: (folder: string) => string[][]) => Promise<string>;

async function withOwnAwsPlugin(pulumi: string, install: Installer): Promise<Tools> {
  const moto = await install(`moto-${MOTO_VERSION}`, "moto", (folder) => [
    ["python3", "-m", "venv", folder],
    [path.join(folder, "bin", "pip"), "install", "--quiet", `moto[server]==${MOTO_VERSION}`],
  ]);
  const home = await install(`pulumi-aws-${PULUMI_AWS_VERSION}`, "Pulumi's AWS plugin", () => [
    [pulumi, "plugin", "install", "resource", "aws", PULUMI_AWS_VERSION],
  ]);
  const python = path.join(moto, "bin", "python");
  return { pulumi, python, hasLanguageHosts: true, pluginFolder: path.join(home, "plugins") };
}

async function fromCondaForge(install: Installer): Promise<Tools> {
  const name = `sandbox-${PULUMI_CORE_VERSION}-${TERRAFORM_AWS_VERSION}-${MOTO_VERSION}`;
  const prefix = await install(name, "Pulumi, the AWS provider and moto", (folder) => {
    if (!findOnPath("micromamba")) throw new MissingToolsError();
    const packages = [
      "python=3.12",
      `moto=${MOTO_VERSION}`,
      `pulumi-core=${PULUMI_CORE_VERSION}`,
      `terraform-provider-aws=${TERRAFORM_AWS_VERSION}`,
    ];
    return [["micromamba", "create", "--yes", "--quiet", "--prefix", folder, "--channel", "conda-forge", ...packages]];
  });
  const [terraformProvider] = globSync("plugins/**/terraform-provider-aws_v*", { cwd: prefix, absolute: true });
  const bin = path.join(prefix, "bin");
  return {
    pulumi: path.join(bin, "pulumi"),
    python: path.join(bin, "python"),
    hasLanguageHosts: false,
    terraformProvider,
  };
}

function findOnPath(name: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .map((folder) => path.join(folder, name))
    .find((file) => fs.existsSync(file));
}
