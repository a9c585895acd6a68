import { quote } from "shlex";
import { JINJA } from "../part-types";
import { typeOf } from "./kind";

export const ENV_NAME = /^[A-Za-z_]\w*$/;

const SHELL = /^#!\s*(?:\S*\/env\s+(?:-S\s+)?)?(?:\S*\/)?(?:a|ba|da|k|z)?sh(?:\s|$)/;

/** The header lines above a script's `#!`, which belong to cloud-init. */
const HEADERS = /^(?:## template: jinja.*\n)?(?:#cloud-boothook.*\n+)?/i;

/** Splits a script at its `#!`. Undefined if the text is no script. */
function splitScript(text: string): { headers: string; script: string } | undefined {
  const headers = HEADERS.exec(text)?.[0] ?? "";
  const script = text.slice(headers.length);
  return script.startsWith("#!") ? { headers, script } : undefined;
}

/** Why `env` cannot be given to this part, if it cannot. */
export function envRefusal(text: string): string | undefined {
  const script = splitScript(text)?.script;
  if (!script) return "Only a script that starts with #! takes env. Use vars here.";
  if (typeOf(text) === JINJA && !SHELL.test(script)) {
    return "A Jinja template takes env only if it is a shell script. Use vars here.";
  }
  return undefined;
}

/** A script that runs with `env` set. Call `envRefusal` first. */
export function withEnv(text: string, env: Readonly<Record<string, string>>): string {
  const parts = splitScript(text);
  const names = Object.keys(env).sort();
  if (!parts || names.length === 0) return text;
  const { headers, script } = parts;
  const lines = names.map((name) => `export ${name}=${quote(env[name] as string)}\n`).join("");
  // Jinja must not read braces in a value as its own.
  const exports = typeOf(text) === JINJA ? lines.replaceAll("{", '{{ "{" }}') : lines;
  if (SHELL.test(script)) {
    const [shebang = ""] = script.split("\n", 1);
    return `${headers}${shebang}\n${exports}${script.slice(shebang.length + 1)}`;
  }
  const run = `printf %s ${quote(script)} >"$0.run" && chmod 700 "$0.run" && "$0.run"`;
  return `${headers}#!/bin/sh\n${exports}${run}\nstatus=$?\nrm -f "$0.run"\nexit $status\n`;
}
