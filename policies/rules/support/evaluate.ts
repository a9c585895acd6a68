import type { Config } from "./config";
import type { Level, Problem, Resource, ResourceRule, Rule, StackProblem } from "./rule";

export interface RuleFinding extends Problem {
  readonly rule: string;
  readonly urn: string;
  /** The rule's configured level. What is only unchecked is always advisory. */
  readonly level: Exclude<Level, "disabled">;
}

/** Runs the enabled rules on the resources of one stack, and gives what no exemption covers, rule by rule. */
export async function evaluateStack(resources: readonly Resource[], config: Config): Promise<RuleFinding[]> {
  const findings: RuleFinding[] = [];
  for (const { rule, level, exemptions } of config) {
    if (level === "disabled") continue;
    for (const { resource, ...found } of await problemsOf(rule, resources)) {
      const problem = exemptions.apply(resource, found);
      if (!problem) continue;
      findings.push({ rule: rule.name, urn: resource.urn, level: problem.unchecked ? "advisory" : level, ...problem });
    }
  }
  return findings;
}

async function problemsOf(rule: Rule, resources: readonly Resource[]): Promise<StackProblem[]> {
  const relevant = resources.filter((resource) => rule.types.has(resource.type));
  if ("checkStack" in rule) return rule.checkStack(relevant);
  const problems: StackProblem[] = [];
  for (const resource of relevant) {
    for (const problem of await checkResource(rule, resource)) problems.push({ resource, ...problem });
  }
  return problems;
}

/** A hidden list or object can stand for several of the inputs that a rule reads. It is reported once. */
export async function checkResource(rule: ResourceRule, resource: Resource): Promise<Problem[]> {
  const problems = await rule.check(resource);
  return problems.length < 2 ? problems : [...new Map(problems.map((problem) => [problem.message, problem])).values()];
}
