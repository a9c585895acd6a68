import * as pulumi from "@pulumi/pulumi";
import { childNames, GUARD_TYPE, type Protection } from "./child-names";
import type { Component } from "./refusal";

const EVERY_PROTECTION = [true, false].flatMap((volumes) => [true, false].map((instance) => ({ volumes, instance })));

export function protectsAnything({ volumes, instance }: Protection): boolean {
  return volumes || instance;
}

/**
 * Without a preview, `destroy` would reach what is protected last, with the rest of the host already gone. This empty
 * child depends on all the others, so `destroy` reaches it first. It stays when nothing is protected, since taking a
 * protected child out of a program is itself refused.
 */
export function createDestroyGuard(
  { name, parent }: Component,
  protection: Protection,
  dependsOn: pulumi.Resource[],
): pulumi.Resource {
  const { guard } = childNames(name);
  const otherNames = EVERY_PROTECTION.map(guard).filter((other) => other !== guard(protection));
  const options = {
    parent,
    dependsOn,
    protect: protectsAnything(protection) || undefined,
    aliases: otherNames.map((other) => ({ name: other })),
  };
  return new pulumi.ComponentResource(GUARD_TYPE, guard(protection), {}, options);
}
