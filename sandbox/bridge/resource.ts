import { nameOf, propose, toPulumi, toTerraform } from "./convert";
import { probeInputs } from "./defaults";
import type { Planned } from "./diff";
import { importedInputs, withoutInvalid } from "./imports";
import type { Mapping } from "./names";
import { ignoreChanges, isSpeltOut, parsePath } from "./paths";
import { type Caller, type Diagnostic, decode, type Encoded, encode, orThrow } from "./terraform";
import { type Bag, mapBag, reveal } from "./values";

/** The output in which the provider's private data is kept, as in pulumi-aws. */
const META = "__meta";
/** Where, in that data, Terraform's SDK keeps a resource's timeouts in nanoseconds. */
const TIMEOUTS = "e2bfb730-ecaa-11e6-8f88-34363bc7c4c0";

export interface Plan extends Planned {
  readonly private: Buffer;
  /** Whether the resource is written with Terraform's SDK v2, and not with its plugin framework. */
  readonly isLegacy: boolean;
}

/** A change that failed can still leave a resource behind. */
export interface Outcome {
  readonly outputs?: Bag;
  readonly errors: Diagnostic[];
}

const probes = new WeakMap<Mapping, Promise<Bag>>();

/** The provider's operations on one type of resource or lookup, with values in Pulumi's shape. */
export class ResourceType {
  constructor(
    readonly mapping: Mapping,
    private readonly caller: Caller,
  ) {}

  private readonly call: Caller = (method, request) =>
    this.caller(method, { typeName: this.mapping.typeName, ...request });

  validate(inputs: Bag): Promise<{ errors: Diagnostic[]; warnings: Diagnostic[] }> {
    return this.call("ValidateResourceTypeConfig", { config: encode(this.config(inputs)) });
  }

  /** The plan for a resource with nothing optional set, or nothing if the provider will not plan one. */
  probe(): Promise<Bag> {
    const probe =
      probes.get(this.mapping) ??
      this.plan(undefined, probeInputs(this.mapping.fields)).then(
        (plan) => reveal(this.outputs(plan.planned)),
        () => ({}),
      );
    probes.set(this.mapping, probe);
    return probe;
  }

  async plan(olds: Bag | undefined, inputs: Bag): Promise<Plan> {
    const prior = olds ? this.state(olds) : null;
    const config = this.config(inputs);
    const reply = await this.call("PlanResourceChange", {
      priorState: encode(prior),
      priorPrivate: privateData(olds),
      proposedNewState: encode(propose(this.mapping.fields, prior, config)),
      config: encode(config),
    });
    const { plannedState, requiresReplace, plannedPrivate, legacyTypeSystem: isLegacy } = orThrow(reply);
    return { prior, config, planned: decode(plannedState) as Bag, requiresReplace, private: plannedPrivate, isLegacy };
  }

  /**
   * For SDK v2, pulumi-aws plans with the new inputs and then drops the ignored changes, so whatever the provider
   * derived from those changes stays in the plan. For the plugin framework it puts the old values in the inputs first.
   */
  async planIgnoring(paths: string[], olds: Bag, news: Bag): Promise<Plan> {
    const plan = await this.plan(olds, news);
    if (paths.length === 0) return plan;
    if (!plan.isLegacy) return this.plan(olds, ignoreChanges(paths, olds, news));
    const dropped = paths.filter((path) => isSpeltOut(path, olds) || isSpeltOut(path, news));
    const restored = this.state(ignoreChanges(dropped, olds, reveal(this.outputs(plan.planned))));
    const names = dropped.map((path) => parsePath(path)[0]);
    const planned = mapBag(plan.planned, (value, key) =>
      names.includes(nameOf(key, this.mapping.fields[key])) ? (restored[key] ?? null) : value,
    );
    return { ...plan, planned };
  }

  async apply(plan: Plan, timeoutSeconds: number): Promise<Outcome> {
    const reply = await this.call("ApplyResourceChange", {
      priorState: encode(plan.prior),
      plannedState: encode(plan.planned),
      config: encode(plan.config),
      plannedPrivate: withTimeout(plan.private, plan.prior ? "update" : "create", timeoutSeconds),
    });
    return { outputs: this.stored(reply.newState, reply.private), errors: reply.errors };
  }

  async delete(olds: Bag, timeoutSeconds: number): Promise<void> {
    const reply = await this.call("ApplyResourceChange", {
      priorState: encode(this.state(olds)),
      plannedState: encode(null),
      config: encode(null),
      plannedPrivate: withTimeout(privateData(olds), "delete", timeoutSeconds),
    });
    orThrow(reply);
  }

  /** Undefined if the resource is gone. */
  refresh(olds: Bag): Promise<Bag | undefined> {
    return this.read({ state: encode(this.state(olds)), private: privateData(olds) });
  }

  async import(id: string): Promise<Bag | undefined> {
    const [imported] = orThrow(await this.call("ImportResourceState", { id })).importedResources;
    return imported && this.read(imported);
  }

  async lookUp(args: Bag): Promise<Bag> {
    const config = encode(this.config(args));
    orThrow(await this.call("ValidateDataSourceConfig", { config }));
    return this.outputs(decode(orThrow(await this.call("ReadDataSource", { config })).state) as Bag);
  }

  outputs(state: Bag): Bag {
    return toPulumi(this.mapping.fields, state);
  }

  /** The inputs that an imported resource is taken to have had. */
  async inputsFor(outputs: Bag): Promise<Bag> {
    const { fields } = this.mapping;
    const inputs = importedInputs(fields, outputs, await this.probe());
    return withoutInvalid(fields, inputs, async (some) => (await this.validate(some)).errors);
  }

  private async read(current: { state: Encoded; private: Buffer }): Promise<Bag | undefined> {
    const reply = orThrow(await this.call("ReadResource", { currentState: current.state, private: current.private }));
    return this.stored(reply.newState, reply.private);
  }

  private stored(encoded: Encoded | null, data: Buffer): Bag | undefined {
    const state = decode(encoded);
    return state ? { ...this.outputs(state), ...(data.length > 0 ? { [META]: data.toString() } : {}) } : undefined;
  }

  private config(inputs: Bag): Bag {
    return toTerraform(this.mapping.fields, reveal(inputs), "config");
  }

  private state(outputs: Bag): Bag {
    return toTerraform(this.mapping.fields, reveal(outputs), "state");
  }
}

function privateData(outputs: Bag | undefined): Buffer {
  return Buffer.from(String(outputs?.[META] ?? ""));
}

function withTimeout(data: Buffer, operation: string, seconds: number): Buffer {
  const meta = seconds > 0 && data.length > 0 ? JSON.parse(data.toString()) : undefined;
  if (!meta?.[TIMEOUTS]) return data;
  return Buffer.from(JSON.stringify({ ...meta, [TIMEOUTS]: { ...meta[TIMEOUTS], [operation]: seconds * 1e9 } }));
}
