import type { Problem, Resource } from "./rule";

export interface Exemption {
  /** A URN or a resource name, in which `*` stands for any text. */
  readonly resource: string;
  readonly reason: string;
  /** The last day on which it holds, as YYYY-MM-DD in UTC. @default it never expires */
  readonly until?: string;
}

/** One rule's exemptions. It remembers which of them met a finding. */
export class Exemptions {
  // A baseline lists thousands of exact URNs, so those are looked up rather than scanned.
  private readonly exact = new Map<string, Exemption[]>();
  private readonly patterns: Exemption[] = [];
  private readonly used = new Set<Exemption>();
  private readonly today: string;

  constructor(
    readonly entries: readonly Exemption[],
    now: Date = new Date(),
  ) {
    this.today = now.toISOString().slice(0, 10);
    for (const entry of entries) {
      if (entry.resource.includes("*")) this.patterns.push(entry);
      else this.exact.set(entry.resource, [...(this.exact.get(entry.resource) ?? []), entry]);
    }
  }

  /** Gives nothing for an exempt resource, and otherwise the problem, saying so if its exemption has expired. */
  apply<P extends Problem>(resource: Resource, problem: P): P | undefined {
    const matches = this.matching(resource);
    for (const entry of matches) this.used.add(entry);
    if (matches.length === 0) return problem;
    if (matches.some((entry) => entry.until === undefined || entry.until >= this.today)) return undefined;
    const last = matches.reduce((a, b) => (String(a.until) >= String(b.until) ? a : b));
    const note = `Its exemption (${JSON.stringify(last.reason)}) expired after ${last.until}.`;
    return { ...problem, message: `${problem.message} ${note}` };
  }

  /** The entries that have met no finding so far. */
  unused(): Exemption[] {
    return this.entries.filter((entry) => !this.used.has(entry));
  }

  private matching({ urn, name }: Resource): Exemption[] {
    return [
      ...(this.exact.get(urn) ?? []),
      ...(this.exact.get(name) ?? []),
      ...this.patterns.filter(({ resource }) => matchesPattern(resource, urn) || matchesPattern(resource, name)),
    ];
  }
}

/** Takes each literal piece at its first place, which is enough for `*` and, unlike a RegExp, never backtracks. */
function matchesPattern(pattern: string, text: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop() ?? "";
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const piece of middle) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}
