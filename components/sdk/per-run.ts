import * as pulumi from "@pulumi/pulumi";

/** A plugin has no stack resource, and serves one run. */
const PLUGIN = {};

/** Gives one value for each run of a program, so that the Automation API's runs in one process share nothing. */
export function perRun<T>(make: () => T): () => T {
  const values = new WeakMap<object, T>();
  return () => {
    const run = pulumi.runtime.getStackResource() ?? PLUGIN;
    if (!values.has(run)) values.set(run, make());
    return values.get(run) as T;
  };
}
