/** `npm run demo`: the main stories, told by the real Pulumi engine against a pretend AWS account. */
import { parseArgs } from "node:util";
import colors from "picocolors";
import { MissingToolsError, startSandbox } from "..";
import { tellStories } from "./stories";

async function main(): Promise<void> {
  const { values } = parseArgs({ options: { boot: { type: "boolean" } } });
  if (values.boot) return (require("../guest/demo") as typeof import("../guest/demo")).bootDemo();

  console.log("Starting the sandbox: the real Pulumi engine and AWS provider, over a pretend AWS account (moto).");
  const sandbox = await startSandbox({ onProgress: console.log }).catch((error) => {
    if (error instanceof MissingToolsError) return error;
    throw error;
  });
  if (sandbox instanceof MissingToolsError) {
    await (require("./mocks") as typeof import("./mocks")).previewOnMocks();
    return console.log(`\n${colors.yellow(sandbox.message)}`);
  }
  try {
    console.log("No machine boots in this demo, so hosts have waitForBoot: false and there is no boot output.");
    await tellStories(sandbox);
    console.log(`\nTo watch a host boot for real, run ${colors.bold("npm run demo -- --boot")}.`);
  } finally {
    await sandbox.stop();
  }
}

main().catch((error: Error) => {
  console.error(colors.red(error.message));
  process.exitCode = 1;
});
