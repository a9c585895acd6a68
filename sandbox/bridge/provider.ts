/** Stands in for the pulumi-aws plugin. It translates; terraform-provider-aws makes every decision. */
import { setMaxListeners } from "node:events";
import * as grpc from "@grpc/grpc-js";
import { EngineClient } from "@pulumi/pulumi/proto/engine_grpc_pb";
import { LogRequest, LogSeverity } from "@pulumi/pulumi/proto/engine_pb";
import { PluginInfo } from "@pulumi/pulumi/proto/plugin_pb";
import * as pb from "@pulumi/pulumi/proto/provider_pb";
import { Status } from "@pulumi/pulumi/proto/status_pb";
import { Any } from "google-protobuf/google/protobuf/any_pb";
import { Empty } from "google-protobuf/google/protobuf/empty_pb";
import { Struct } from "google-protobuf/google/protobuf/struct_pb";
import type { Methods } from "../plugins/grpc";
import { refreshInputs } from "./convert";
import { hasChosenName, pulumiDefaults, withDefaults, withProviderInputs } from "./defaults";
import { type Difference, differences } from "./diff";
import { packageSchema } from "./package";
import { formatPath } from "./paths";
import type { ProviderPool } from "./pool";
import { type Outcome, ResourceType } from "./resource";
import { diffSettings, parseSettings } from "./settings";
import { encode, explain, type Terraform } from "./terraform";
import { type Bag, reveal, secretLike } from "./values";

export interface Session {
  /** The address of the engine that started this plugin. */
  readonly engine: string;
  readonly userAgent: string;
  /** Aborted when the plugin's process has gone, which cancels its calls. */
  readonly signal: AbortSignal;
}

const read = (struct: Struct | undefined): Bag => (struct?.toJavaScript() ?? {}) as Bag;
const write = (bag: Bag): Struct => Struct.fromJavaScript(bag);

export function awsProvider(pool: ProviderPool, { engine, userAgent, signal }: Session): Methods {
  setMaxListeners(0, signal);
  let terraform: Terraform;
  let settings: Bag;
  // Only resources send this. It tells their polls from lookups, which carry just the process's own user agent.
  const providerMeta = encode({ user_agent: [userAgent] });
  const typeOf = async (token: string): Promise<ResourceType> =>
    new ResourceType(await pool.mapping(token), (method, request) =>
      terraform.call(method, { ...request, providerMeta }, signal),
    );
  const resourceOf = (request: { getUrn(): string }): Promise<ResourceType> =>
    typeOf(request.getUrn().split("::")[2]?.split("$").at(-1) ?? "");
  const planChange = async (request: pb.DiffRequest | pb.UpdateRequest) => {
    const resource = await resourceOf(request);
    const [olds, news] = [reveal(read(request.getOlds())), read(request.getNews())];
    const plan = await resource.planIgnoring(request.getIgnorechangesList(), olds, reveal(news));
    return { resource, news, plan };
  };

  return {
    // The engine warns about a plugin that is older than the program's SDK.
    getPluginInfo: async () => new PluginInfo().setVersion("7.999.0"),
    getSchema: async () => new pb.GetSchemaResponse().setSchema(packageSchema()),
    cancel: async () => new Empty(),
    checkConfig: async (request: pb.CheckRequest) => new pb.CheckResponse().setInputs(request.getNews()),
    diffConfig: async (request: pb.DiffRequest) =>
      diffResponse(diffSettings(read(request.getOlds()), read(request.getNews()))),

    async configure(request: pb.ConfigureRequest) {
      settings = parseSettings(read(request.getArgs()));
      terraform = await pool.acquire(settings, userAgent.replace("-stack/", "-provider/"), signal);
      return new pb.ConfigureResponse()
        .setSupportspreview(true)
        .setAcceptsecrets(true)
        .setSupportsAutonamingConfiguration(true);
    },

    async check(request: pb.CheckRequest) {
      const resource = await resourceOf(request);
      const [urn, news, olds] = [request.getUrn(), read(request.getNews()), read(request.getOlds())];
      const forced = pulumiDefaults(resource.mapping, news, olds, request);
      const given = withProviderInputs(resource.mapping, reveal(news), settings);
      const inputs = withDefaults(resource.mapping.fields, given, await resource.probe(), forced);
      const { errors, warnings } = await resource.validate({ ...forced, ...news });
      for (const warning of warnings) await warn(engine, urn, explain(warning));
      return new pb.CheckResponse()
        .setInputs(write(secretLike({ tagsAll: news.tags ?? null, ...news }, inputs)))
        .setFailuresList(errors.map((error) => new pb.CheckFailure().setReason(explain(error))));
    },

    async diff(request: pb.DiffRequest) {
      const { resource, news, plan } = await planChange(request);
      const response = diffResponse(differences(resource.mapping.fields, plan));
      const replaces = response.getReplacesList().length > 0;
      return response.setDeletebeforereplace(replaces && hasChosenName(resource.mapping, news));
    },

    async create(request: pb.CreateRequest) {
      const resource = await resourceOf(request);
      const news = read(request.getProperties());
      const plan = await resource.plan(undefined, news);
      const outputs = request.getPreview()
        ? resource.outputs(plan.planned)
        : outputsOf(await resource.apply(plan, request.getTimeout()), news);
      const id = request.getPreview() ? "" : String(outputs.id);
      return new pb.CreateResponse().setId(id).setProperties(write(secretLike(news, outputs)));
    },

    async update(request: pb.UpdateRequest) {
      const { resource, news, plan } = await planChange(request);
      const outputs = request.getPreview()
        ? resource.outputs(plan.planned)
        : outputsOf(await resource.apply(plan, request.getTimeout()), news);
      return new pb.UpdateResponse().setProperties(write(secretLike(news, outputs)));
    },

    async delete(request: pb.DeleteRequest) {
      await (await resourceOf(request)).delete(read(request.getProperties()), request.getTimeout());
      return new Empty();
    },

    async read(request: pb.ReadRequest) {
      const resource = await resourceOf(request);
      const [olds, oldInputs] = [read(request.getProperties()), read(request.getInputs())];
      const isRefresh = "id" in olds;
      const outputs = await (isRefresh ? resource.refresh(olds) : resource.import(request.getId()));
      if (!outputs) return new pb.ReadResponse();
      const inputs = isRefresh
        ? (refreshInputs(reveal(oldInputs), reveal(outputs)) as Bag)
        : await resource.inputsFor(outputs);
      return new pb.ReadResponse()
        .setId(String(outputs.id))
        .setProperties(write(secretLike(olds, outputs)))
        .setInputs(write(secretLike(oldInputs, inputs)));
    },

    async invoke(request: pb.InvokeRequest) {
      const lookup = await typeOf(request.getTok());
      return new pb.InvokeResponse().setReturn(write(await lookup.lookUp(read(request.getArgs()))));
    },
  };
}

function diffResponse(found: Difference[]): pb.DiffResponse {
  const properties = (some: Difference[]): string[] => [...new Set(some.map(({ path }) => String(path[0])))];
  const response = new pb.DiffResponse()
    .setChanges(pb.DiffResponse.DiffChanges[found.length > 0 ? "DIFF_SOME" : "DIFF_NONE"])
    .setDiffsList(properties(found))
    .setReplacesList(properties(found.filter(({ replaces }) => replaces)))
    .setHasdetaileddiff(true);
  for (const { path, kind, replaces } of found) {
    const diff = new pb.PropertyDiff().setKind(pb.PropertyDiff.Kind[replaces ? (`${kind}_REPLACE` as const) : kind]);
    response.getDetaileddiffMap().set(formatPath(path), diff);
  }
  return response;
}

/** Throws if the change failed, in the form that makes the engine record whatever exists now. */
function outputsOf({ outputs, errors }: Outcome, inputs: Bag): Bag {
  if (outputs && errors.length === 0) return outputs;
  const reasons = errors.map(explain);
  const error = new Error(reasons.join("\n"));
  if (!outputs?.id) throw error;
  const partial = new pb.ErrorResourceInitFailed()
    .setId(String(outputs.id))
    .setProperties(write(secretLike(inputs, outputs)))
    .setReasonsList(reasons);
  const detail = new Any();
  detail.pack(partial.serializeBinary(), "pulumirpc.ErrorResourceInitFailed");
  const status = new Status();
  status.setCode(grpc.status.UNKNOWN);
  status.setMessage(error.message);
  status.addDetails(detail);
  const metadata = new grpc.Metadata();
  metadata.set("grpc-status-details-bin", Buffer.from(status.serializeBinary()));
  throw Object.assign(error, { metadata });
}

function warn(engine: string, urn: string, message: string): Promise<void> {
  const client = new EngineClient(engine, grpc.credentials.createInsecure());
  const request = new LogRequest().setSeverity(LogSeverity.WARNING).setUrn(urn).setMessage(message);
  return new Promise<void>((resolve) => client.log(request, () => resolve())).finally(() => client.close());
}
