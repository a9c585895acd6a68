import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import ignore, { type Ignore } from "ignore";

interface Patterns {
  folder: string;
  matcher: Ignore;
}

/** Gives a test of whether a walk from `root` leaves a path out: by `--exclude`, or by a .gitignore above it. */
export function ignoredPaths(excludes: readonly string[]): (file: string, isFolder: boolean, root: string) => boolean {
  const excluded = patternsAt(process.cwd(), excludes.join("\n"));
  const cache = new Map<string, Patterns[]>();

  /** The nearest first, up to the top of the repository. */
  function gitignoresOf(folder: string): Patterns[] {
    let found = cache.get(folder);
    if (!found) {
      const file = path.join(folder, ".gitignore");
      const isTop = folder === path.dirname(folder) || existsSync(path.join(folder, ".git"));
      found = isTop ? [] : gitignoresOf(path.dirname(folder));
      if (existsSync(file)) found = [patternsAt(folder, readFileSync(file, "utf8")), ...found];
      cache.set(folder, found);
    }
    return found;
  }

  return (file, isFolder, root) => {
    const absolute = path.resolve(file);
    // Whoever names an ignored folder means what is in it.
    const applying = gitignoresOf(path.dirname(absolute)).filter((set) => !verdict(set, path.resolve(root), true));
    for (const patterns of [excluded, ...applying]) {
      const ignored = verdict(patterns, absolute, isFolder);
      if (ignored !== undefined) return ignored;
    }
    return false;
  };
}

function patternsAt(folder: string, text: string): Patterns {
  return { folder, matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) };
}

/** Nothing if no pattern speaks of the path. */
function verdict({ folder, matcher }: Patterns, file: string, isFolder: boolean): boolean | undefined {
  if (!file.startsWith(path.join(folder, path.sep))) return undefined;
  const { ignored, unignored } = matcher.test(path.relative(folder, file) + (isFolder ? "/" : ""));
  return ignored || unignored ? ignored : undefined;
}
