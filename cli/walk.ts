import { type Dirent, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { STDIN } from "./read";

export interface Input {
  file: string;
  /** Found in a folder, not named by the user: it may be something else than what the command reads. */
  found: boolean;
}

export interface WalkOptions {
  onError(file: string, error: unknown): void;
  /** Whether to leave out something that was found below the folder `root`. */
  skips?(file: string, isFolder: boolean, root: string): boolean;
}

/** Hidden files, other people's packages, and the copies that editors and merges leave behind. */
const NEVER_WALKED = /^\.|^node_modules$|~$|\.(bak|orig|rej)$/;

/** The named files, and the files below the named folders in order of name. */
export function* walk(paths: readonly string[], options: WalkOptions): Generator<Input> {
  for (const file of paths) {
    try {
      if (file !== STDIN && statSync(file).isDirectory()) yield* walkFolder(file, file, options);
      else yield { file, found: false };
    } catch (error) {
      options.onError(file, error);
    }
  }
}

function* walkFolder(folder: string, root: string, options: WalkOptions): Generator<Input> {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const entry of entries) {
    const file = path.join(folder, entry.name);
    try {
      if (NEVER_WALKED.test(entry.name) || options.skips?.(file, entry.isDirectory(), root)) continue;
      if (entry.isDirectory()) yield* walkFolder(file, root, options);
      else if (isFile(entry, file)) yield { file, found: true };
    } catch (error) {
      options.onError(file, error);
    }
  }
}

/** A link to a file counts. A link to a folder is not followed, because it can lead in a circle. */
function isFile(entry: Dirent, file: string): boolean {
  return entry.isFile() || (entry.isSymbolicLink() && statSync(file, { throwIfNoEntry: false })?.isFile() === true);
}
