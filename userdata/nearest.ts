import { distance } from "fastest-levenshtein";

export interface Match {
  readonly name: string;
  /** Whether it is so close that nothing else can have been meant. */
  readonly isSlip: boolean;
}

const LONGEST_NAME = 48;
const SHORTEST_PREFIX = 4;

const lettersOf = (name: string) => name.toLowerCase().replace(/[^a-z\d]/g, "");

/** Edits between two words, where swapping two neighbours is one. */
function slipsBetween(written: string, known: string): number {
  const edits = distance(written, known);
  return edits === 2 && [...written].sort().join() === [...known].sort().join() ? 1 : edits;
}

/** The known name that `written` is a few edits away from. Case and punctuation do not count. */
export function nearestSpelling(written: string, known: Iterable<string>): Match | undefined {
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

/** For "did you mean": the nearest spelling, or else the shortest known name that starts with `written`. */
export function nearest(written: string, known: Iterable<string>): Match | undefined {
  const names = [...known];
  return nearestSpelling(written, names) ?? shortestCompletion(lettersOf(written), names);
}

function shortestCompletion(letters: string, known: readonly string[]): Match | undefined {
  if (letters.length < SHORTEST_PREFIX) return undefined;
  const [name] = known.filter((each) => lettersOf(each).startsWith(letters)).sort((a, b) => a.length - b.length);
  return name === undefined ? undefined : { name, isSlip: false };
}
