import * as pulumi from "@pulumi/pulumi";

type Answers = Map<string, Promise<unknown>>;

const withoutStack = {};
/** Keyed by the stack or provider object, so that the Automation API's runs in one process share nothing. */
const answersByScope = new WeakMap<object, Answers>();

/** Asks once for all hosts that use the same AWS provider. */
export function sharedLookup<T>(parent: pulumi.Resource, question: string, ask: () => Promise<T>): Promise<T> {
  const scope = parent.getProvider("aws:ec2/instance:Instance") ?? pulumi.runtime.getStackResource() ?? withoutStack;
  const answers: Answers = answersByScope.get(scope) ?? new Map();
  answersByScope.set(scope, answers);
  if (!answers.has(question)) answers.set(question, ask());
  return answers.get(question) as Promise<T>;
}
