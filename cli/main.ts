#!/usr/bin/env node
import { isatty } from "node:tty";
import { Command, CommanderError, Option } from "commander";
import { version } from "../package.json";
import { describeError, EXIT } from "./errors";
import { FORMAT_NAMES } from "./formats/format";
import { printError } from "./terminal";
import type { Vars } from "./vars";

const EXIT_STATUS = "\nExit status: 0 without errors (warnings too), 1 on errors, 2 on misuse.";

const program = new Command("ec2-host")
  .description("Check and render EC2 user data, and audit Pulumi stacks.")
  .version(version)
  .addHelpText("afterAll", EXIT_STATUS)
  .configureOutput({
    outputError: (text) =>
      printError(
        text
          .trim()
          .replace(/^error: /, "")
          .replace("\n(Did", " (Did"),
      ),
  })
  .exitOverride();

withOutputOptions(program.command("check"))
  .summary("say what cloud-init would drop, ignore or damage")
  .description("Say what cloud-init would drop, ignore or damage in user data. Nothing in it is run or fetched.")
  .argument("[files...]", "files, folders to search for user data, or - for standard input")
  .usage("[options] <files...>")
  .addOption(varOption())
  .addOption(new Option("--fix", "mend, in place, what has only one right fix").conflicts("var"))
  .option("--ignore <code>", "leave out findings with this code (repeatable)", collect)
  .option("--exclude <pattern>", "in folders, skip what this .gitignore pattern matches (repeatable)", collect)
  .option("--only-user-data", "skip named files that do not look like user data, as in a folder")
  .addHelpText("after", "\nTo silence one finding, put `# ec2-host: ignore CODE` on its line.")
  .action(run(async () => (await import("./check/index.js")).check));

program
  .command("render")
  .summary("join files into one user data document")
  .description("Check the files and write to standard output the user data that Ec2Host sends with agent: false.")
  .argument("[files...]", "parts in the order that they run: files, folders, or - for standard input")
  .usage("[options] <files...>")
  .addOption(varOption())
  .option("--base64", "encode the output, as launch templates and the EC2 API take it")
  .action(run(async () => (await import("./render.js")).render));

withOutputOptions(program.command("audit"))
  .summary("run the policy rules on exported stacks")
  .description("Run the policy pack's rules on files from `pulumi stack export`.")
  .argument("[files...]", "stack exports, folders of them, or - for standard input")
  .usage("[options] <files...>")
  .option("--config <file>", "the pack's config file, with levels and exemptions")
  .addOption(new Option("--baseline", "print a config that exempts today's findings").conflicts("format"))
  .action(run(async () => (await import("./audit/index.js")).audit));

function withOutputOptions(command: Command): Command {
  return command
    .addOption(new Option("--format <format>", "how to print findings").choices(FORMAT_NAMES).default("text"))
    .addOption(new Option("--pretty", "show colour and source lines").default(isatty(1), "on a terminal"))
    .option("--no-pretty", "print plain text on a terminal too");
}

function varOption(): Option {
  return new Option("--var <NAME=VALUE>", "fill ${NAME} in the files (repeatable)").argParser(addVar);
}

function addVar(assignment: string, vars: Vars = {}): Vars {
  const equals = assignment.indexOf("=");
  // Not commander's own error, which would print the value.
  if (equals < 1) throw new Error("--var takes NAME=VALUE, as in --var port=8080.");
  return { ...vars, [assignment.slice(0, equals)]: assignment.slice(equals + 1) };
}

function collect(value: string, values: string[] = []): string[] {
  return [...values, value];
}

/** Loads a subcommand only when it is the one called. */
function run<Options>(load: () => Promise<(paths: string[], options: Options) => Promise<number>>) {
  return async (paths: string[], options: Options, command: Command): Promise<void> => {
    if (paths.length === 0) throw new Error(`${command.name()} needs a file, a folder, or - for standard input.`);
    process.exitCode = await (await load())(paths, options);
  };
}

process.stdout.on("error", (error) => {
  printError(`cannot write the output: ${describeError(error)}`);
  process.exit(EXIT.misuse);
});
process.stderr.on("error", () => process.exit(EXIT.misuse));

program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof CommanderError)) printError(describeError(error));
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.passed : EXIT.misuse;
});
