// The names of a host's children are a stored format: under a new name, Pulumi deletes the child in every stack.
// Each starts with the host's name, so that an alias on the host reaches it.

export const HOST_TYPE = "ec2-host:index:Ec2Host";
export const GUARD_TYPE = "ec2-host:index:DestroyGuard";

/** What makes the destroy guard stop an update. */
export interface Protection {
  readonly volumes: boolean;
  readonly instance: boolean;
}

export function childNames(host: string) {
  return {
    identity: `${host}-identity`,
    instanceRecord: `${host}-record`,
    resizeRecord: `${host}-resize`,
    volumeRecord: (slug: string) => `${host}-record-${slug}`,

    instance: `${host}-instance`,
    stoppedInstance: (id: string) => `${host}-stopped-${id}`,
    recoveryAlarm: `${host}-recovery`,

    securityGroup: `${host}-security-group`,
    rule: (direction: string, id: string) => `${host}-${direction}-${id}`,
    address: `${host}-address`,
    addressAssociation: `${host}-address-association`,

    role: `${host}-role`,
    profile: `${host}-profile`,
    sessionManagerPolicy: `${host}-session-manager`,
    inlinePolicy: (key: string) => `${host}-policy-${key}`,
    managedPolicy: (id: string) => `${host}-managed-${id}`,

    volume: (slug: string) => `${host}-volume-${slug}`,
    attachment: (slug: string) => `${host}-attachment-${slug}`,
    snapshot: (slug: string) => `${host}-snapshot-${slug}`,
    replacedVolumeTag: (slug: string) => `${host}-replaced-${slug}`,
    /** Both the role and the attachment of its policy. */
    backupRole: `${host}-backups`,
    backupPolicy: (slug: string) => `${host}-backups-${slug}`,

    logGroup: `${host}-logs`,
    secret: `${host}-secrets`,
    secretVersion: `${host}-secrets-version`,
    agentPolicy: `${host}-agent-policy`,
    volumePolicy: `${host}-volume-access`,
    /** In format 1 each volume had a policy. */
    formerVolumePolicy: (slug: string) => `${host}-${slug}-detach`,
    document: `${host}-agent`,
    report: `${host}-report`,

    /** Pulumi's error about a protected resource quotes its name, and in a `destroy` nothing else can speak. */
    guard: ({ volumes, instance }: Protection) => {
      const causes = [...(volumes ? ["onDelete"] : []), ...(instance ? ["terminationProtection"] : [])];
      return causes.length > 0 ? `${host}-guard (see ${causes.join(", ")}, aliases)` : `${host}-volume-guard`;
    },
  };
}
