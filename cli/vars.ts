export type Vars = Readonly<Record<string, string>>;

/** A name that nothing uses is most likely misspelt, which leaves the real one unfilled. */
export function requireUsed(vars: Vars, used: ReadonlySet<string>): void {
  const name = Object.keys(vars).find((name) => !used.has(name));
  if (name !== undefined) throw new Error(`--var ${name}: no file holds \${${name}}. Correct the name or remove it.`);
}
