import colors from "picocolors";
import type { Audience } from ".";

export const terminal: Audience = {
  narrate: (sentence) => console.log(`\n${colors.bold(sentence)}\n`),
  onOutput: (chunk) => process.stdout.write(chunk),
};
