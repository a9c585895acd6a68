// Children inherit an alias only if the engine finds the component itself under it. After a rename that was refused,
// the state has an empty component under the new name too. The engine finds that one, and would make all children anew.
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

/** The same options, which also give each child the aliases that it should inherit. */
export function withAliasesForChildren(type: string, name: string, options: Options): Options {
  const urns = formerUrns(type, name, options);
  if (urns.length === 0) return options;
  const addAliases: pulumi.ResourceTransformation = (child) => {
    if (child.type === type || !child.name.startsWith(name)) return undefined;
    const under = (urn: string): string =>
      `${urn.slice(0, -nameOf(urn).length - 2)}$${child.type}::${nameOf(urn)}${child.name.slice(name.length)}`;
    const aliases = urns.map((urn) => urn.apply(under));
    return { props: child.props, opts: pulumi.mergeOptions(child.opts, { aliases }) };
  };
  return { ...options, transformations: [...(options.transformations ?? []), addAliases] };
}
