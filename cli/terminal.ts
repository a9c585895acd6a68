import picocolors from "picocolors";

export type Colors = ReturnType<typeof picocolors.createColors>;

/** Control characters, line separators and the marks that reorder text. */
const UNPRINTABLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029\ufeff]/gu;

/** Spells out whatever a terminal or a CI log would obey or hide. The escapes are valid in JSON too. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function colorsFor(pretty: boolean): Colors {
  return picocolors.createColors(pretty && !process.env.NO_COLOR && process.env.TERM !== "dumb");
}

export function severityLabel(severity: "error" | "warning", colors: Colors): string {
  return colors.bold(colors[severity === "error" ? "red" : "yellow"](`${severity}:`));
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Waits until standard output has taken the text, so that a slow reader cannot make it pile up in memory. */
export async function print(output: string | Uint8Array): Promise<void> {
  if (output.length > 0) await new Promise((resolve) => process.stdout.write(output, resolve));
}

export function printError(message: string): void {
  process.stderr.write(`ec2-host: ${printable(message)}\n`);
}
