// Children inherit an alias only in the run in which the engine finds the component itself under it. After an update
// that was refused, the state has the component under its new name already, and Pulumi would make all children anew.
import * as pulumi from "@pulumi/pulumi";
import { nameOf } from "./state";

type Options = pulumi.ComponentResourceOptions;

/** The URNs that a component's `aliases` stand for. */
export function formerUrns(type: string, name: string, { aliases = [], parent }: Options): pulumi.Output<string>[] {
  return aliases.map((each) =>
    pulumi.output(each).apply((alias) => {
      if (typeof alias === "string") return pulumi.output(alias);
      const under = "parent" in alias ? alias.parent : parent;
      const urn = pulumi.createUrn(alias.name ?? name, alias.type ?? type, under, alias.project, alias.stack);
      return urn.apply((text) => text.replace("::pulumi:pulumi:Stack$", "::"));
    }),
  );
}

const renamed = new WeakMap<pulumi.Resource, { name: string; urns: readonly string[] }>();

/** From now on, `inheritAliases` looks for the component's children under these URNs too. */
export function noteFormerUrns(component: pulumi.Resource, name: string, urns: readonly string[]): void {
  if (urns.length > 0) renamed.set(component, { name, urns });
}

/** Gives a child the aliases that it should inherit: each of its names under each former URN of its parent. */
export const inheritAliases: pulumi.ResourceTransformation = ({ type, name, props, opts }) => {
  const parent = opts.parent && renamed.get(opts.parent);
  if (!parent) return undefined;
  const ownNames = (opts.aliases ?? []).flatMap((alias) => (isBareName(alias) ? [alias.name] : []));
  const suffixes = [name, ...ownNames]
    .filter((each) => each.startsWith(parent.name))
    .map((each) => each.slice(parent.name.length));
  const aliases = parent.urns.flatMap((urn) =>
    suffixes.map((suffix) => `${urn.slice(0, -nameOf(urn).length - 2)}$${type}::${nameOf(urn)}${suffix}`),
  );
  return { props, opts: pulumi.mergeOptions(opts, { aliases }) };
};

function isBareName(alias: unknown): alias is { name: string } {
  return Object.keys(alias as object).join() === "name" && typeof (alias as pulumi.Alias).name === "string";
}
