import * as pulumi from "@pulumi/pulumi";
import { type Adoption, planAdoption } from "./adoption";
import { agentProblems } from "./agent-wiring";
import { conflicts } from "./arguments/conflicts";
import { derivedFrom, type Maybe, resolved, sourcesOf } from "./arguments/unknown";
import { readValues } from "./arguments/values";
import type { Host } from "./host";
import { launchOf, type WantedLaunch } from "./launch";
import { launchRefusals } from "./launch-checks";
import { describeInstance, readVolume, toLiveInstance } from "./live";
import { lookUpSurroundings, type Surroundings } from "./lookups";
import { type Identity, type Records, readRecords } from "./records";
import { refuseIfAny } from "./refusal";
import { mergeTags } from "./tags";
import { type RenderedUserData, renderUserData, secretsInUserData } from "./user-data";
import { type Current, type Plan, planVolumes, type Wanted } from "./volumes/plan";
import { volumeProblems } from "./volumes/wanted";

export interface Checked {
  readonly host: Host;
  readonly surroundings: Surroundings;
  readonly userData: Maybe<RenderedUserData>;
}

/** All that is decided before the host's resources are registered. */
export interface Prepared extends Checked {
  readonly userDataIsSecret: boolean;
  readonly userDataSources: pulumi.Resource[];
  readonly records: Records;
  readonly launch: WantedLaunch;
  readonly plan: Plan;
  readonly adoption?: Adoption;
}

/** Refuses bad arguments, all at once, and changes nothing. */
export async function checkArguments(given: Omit<Host, "tags" | "values">): Promise<Checked> {
  const { name, parent, args } = given;
  const problems: string[] = [];
  const values = readValues(await resolved(args), problems);
  const tags = values.tags && derivedFrom(args.tags, mergeTags(values.tags));
  const host: Host = { ...given, tags, values };
  const lookupProblems: string[] = [];
  const [rendered, secrets, surroundings] = await Promise.all([
    renderUserData(values),
    secretsInUserData(args, values),
    lookUpSurroundings(host, lookupProblems),
  ]);
  for (const warning of [...secrets.warnings, ...rendered.warnings]) void pulumi.log.warn(warning, parent);
  refuseIfAny(host, [
    ...problems,
    ...conflicts(name, values),
    ...volumeProblems(values),
    ...agentProblems(values),
    ...secrets.problems,
    ...rendered.problems,
    ...lookupProblems.sort(),
  ]);
  return { host, surroundings, userData: rendered.userData };
}

/** Compares what the host has with what it should have, and refuses a change that would lose data. */
export async function planChange(checked: Checked, identity: Identity): Promise<Prepared> {
  const { host, surroundings } = checked;
  const { values, args } = host;
  const records = await readRecords(host, identity);
  const launch = launchOf(values, surroundings.image);
  const wanted = { ...surroundings, subnetId: values.subnetId, hasAgent: launch.agent };
  const adoption = values.adoptInstanceId ? await planAdoption(checked, values.adoptInstanceId, records) : undefined;
  const plan = planVolumes(adoption?.current ?? (await readCurrent(host, records, wanted)), wanted);
  refuseIfAny(host, [...plan.refusals, ...(await launchRefusals(checked, records.instance))]);
  const userDataIsSecret = await pulumi.isSecret(pulumi.output(args.userData));
  const userDataSources = await sourcesOf(args.userData);
  return { ...checked, userDataIsSecret, userDataSources, records, launch, plan, adoption };
}

async function readCurrent({ parent }: Host, records: Records, wanted: Wanted): Promise<Current> {
  const volumes = await Promise.all(
    records.volumes.map(async (record) => ({ ...record, live: await readVolume(parent, record.id) })),
  );
  const current = { volumes, hasAgent: records.instance?.agent ?? wanted.hasAgent };
  // Describing an instance takes the provider nine calls, and matters only when volumes come, go or move.
  const planned = planVolumes(current, wanted).volumes;
  const staysPut =
    planned.length === volumes.length &&
    planned.every(({ kept, deviceName }) => volumes.some(({ id, device }) => id === kept?.id && device === deviceName));
  const instance = records.instance && !staysPut ? await describeInstance(parent, records.instance.id) : undefined;
  return { ...current, instance: instance && toLiveInstance(instance) };
}
