// What Pulumi runs for programs in other languages. It loads this package by its folder, which goes by `main` in
// package.json, while programs load it by name, which goes by `exports`. Given the library instead, the SDK would
// host it too, but would compile our sources for the schema on every run, and print a stack trace with each refusal.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import * as library from "./index";

const { version } = require("ec2-host/package.json");

const provider: pulumi.provider.Provider = {
  version,
  getSchema: () => readFile(join(__dirname, "schema.json"), "utf8"),
  async construct(name, _type, inputs, options) {
    const host = new library.Ec2Host(name, inputs as library.Ec2HostArgs, options);
    const outputs = Object.entries(host).filter(([key, value]) => key !== "urn" && pulumi.Output.isInstance(value));
    return { urn: host.urn, state: Object.fromEntries(outputs) };
  },
};

/** A refusal is the answer to `construct`. The SDK would also print it, with its stack, for each promise it rejects. */
function keepRefusalsQuiet(): void {
  const listeners = process.listeners("unhandledRejection");
  process.removeAllListeners("unhandledRejection").on("unhandledRejection", (error, promise) => {
    if (!pulumi.ResourceError.isInstance(error)) for (const listener of listeners) listener(error, promise);
  });
}

async function serve(): Promise<void> {
  await pulumi.provider.main(provider, process.argv.slice(2));
  keepRefusalsQuiet();
}

export = Object.assign(serve, library);
