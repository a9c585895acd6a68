import * as pulumi from "@pulumi/pulumi";
import { resolved } from "./unknown";

/**
 * The outputs that the engine holds for a resource of this run, as the SDK asks for them to revive a reference.
 * Until a component registers its outputs, they are those of its last good update.
 */
export async function outputsOf<T extends object>(resource: pulumi.Resource): Promise<Partial<T>> {
  const urn = await resolved(resource.urn);
  const { state } = await pulumi.runtime.invoke("pulumi:pulumi:getResource", { urn });
  return state ?? {};
}

/** Whether the resource's children inherit `protect`, from it or from any of its ancestors. */
export function isProtected(resource: pulumi.Resource): boolean {
  return Boolean((resource as unknown as { __protect?: boolean }).__protect);
}

export function typeOf(urn: string): string {
  return urn.split("::")[2]?.split("$").at(-1) ?? "";
}

export function nameOf(urn: string): string {
  return urn.split("::").slice(3).join("::");
}

/** The part of a URN that names the stack and its project. */
export function stackOf(urn: string): string {
  return urn.split("::", 2).join("::");
}
