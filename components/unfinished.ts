/**
 * When the provider fails to update a resource, it saves the new values in the state all the same. The next update
 * then finds nothing to change, reads the truth back and succeeds, and only the one after that would try again.
 * So what a step reports is compared with what was asked of it, and this is what the user is told.
 */
export function unfinished(fact: string): string {
  return `${fact}: an earlier update failed part-way, or --target leaves it out. Run pulumi up again.`;
}
