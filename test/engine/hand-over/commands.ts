import { split } from "shlex";

const camel = (option) => option.replace(/-+(\w)/g, (_, letter) => letter.toUpperCase());

/** Runs the `aws ec2` commands in a message, to the letter. Without delays, there is nothing to wait for. */
export async function runCommands({ aws }, text) {
  const commands = Array.from(text.matchAll(/^ +aws ec2 (?!wait|get-console)(.*)$/gm), ([, line]) => split(line));
  for (const [action, ...words] of commands) {
    const options = words
      .join(" ")
      .split(/ (?=--)/)
      .map((option) => option.split(" "));
    const { Region, ...request } = Object.fromEntries(
      options.map(([name, ...values]) => [camel(name), name.endsWith("-ids") ? values : (values[0] ?? true)]),
    );
    await aws("ec2", action.replaceAll("-", "_"), request, Region);
  }
  return commands.map(([action]) => action);
}
