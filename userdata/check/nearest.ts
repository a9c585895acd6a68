import { distance } from "fastest-levenshtein";

const LONGEST_NAME = 48;

const lettersOf = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, "");

/** Edits between two words, where swapping two neighbours is one. */
function slipsBetween(written: string, known: string): number {
  const edits = distance(written, known);
  return edits === 2 && [...written].sort().join() === [...known].sort().join() ? 1 : edits;
}

/**
 * The known name that `written` most resembles, if any does. Case and punctuation do not count.
 * `isSlip` says that it is so close that nothing else can have been meant.
 */
export function nearest(written: string, known: Iterable<string>): { name: string; isSlip: boolean } | undefined {
  if (written.length > LONGEST_NAME) return undefined;
  const letters = lettersOf(written);
  let best: string | undefined;
  let fewest = Math.floor(letters.length / 4) + 1;
  for (const name of known) {
    const slips = slipsBetween(letters, lettersOf(name));
    if (slips < fewest) [best, fewest] = [name, slips];
  }
  return best === undefined ? undefined : { name: best, isSlip: fewest <= (letters.length > 4 ? 1 : 0) };
}
