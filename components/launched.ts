import type * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { known, type Maybe, resolved } from "./arguments/unknown";
import type { Host } from "./host";
import { isAlive } from "./live";
import type { Prepared } from "./prepare";
import { type Identity, type InstanceRecord, recordInstance } from "./records";
import { refuse } from "./refusal";
import { unfinished } from "./unfinished";

/** Records the instance, and makes sure that it is the one asked for. Nothing may be tied to it before this resolves. */
export async function recordLaunch(
  host: Host,
  identity: Identity,
  prepared: Prepared,
  instance: aws.ec2.Instance,
): Promise<pulumi.Resource> {
  const value = pulumi.all([instance.id, instance.ami]).apply(([id, ami]) => describeLaunch(prepared, id, ami));
  const record = recordInstance(host, identity, value as pulumi.Output<never>);
  if (pulumi.runtime.isDryRun()) return record;
  const [id, type, stored] = await Promise.all(
    [instance.id, instance.instanceType, record.insecureValue].map(async (output) => known(await resolved(output))),
  );
  // Resources that --target leaves out have no outputs.
  if (!id || !stored) return record;
  const recorded: InstanceRecord = JSON.parse(stored);
  if (recorded.id !== id) {
    const fix = "Run pulumi up again. Leave out --target, or add --target-dependents.";
    refuse(host, `The instance is now ${id}, and the host's other children have not followed. ${fix}`);
  }
  // Without a refresh, the engine takes an instance that is gone for one that is unchanged.
  if (id === prepared.records.instance?.id && !(await isAlive(host.parent, id))) {
    refuse(host, `${id} has been terminated. Run pulumi up --refresh to launch a new instance.`);
  }
  if (type !== host.values.instanceType) refuse(host, unfinished(`${id} is still a ${type}, and may be stopped`));
  if (recorded.image !== prepared.launch.image) refuse(host, unfinished(`${id} may run another image`));
  return record;
}

function describeLaunch({ host, launch, records, surroundings }: Prepared, id: string, ami: string): object {
  const before = records.instance;
  const adopted = id === host.values.adoptInstanceId || (id === before?.id && before.adopted) || undefined;
  // An instance that a failed update launched and did not record has that update's image, whichever it was.
  const isStranger = before && id !== before.id && ami !== surroundings.amiId;
  const image: Maybe<string> | undefined = isStranger ? undefined : launch.image;
  return { ...launch, image, id, adopted };
}
