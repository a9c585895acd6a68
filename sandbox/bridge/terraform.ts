import path from "node:path";
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import * as msgpack from "@msgpack/msgpack";
import { type Environment, type Service, startService } from "../processes";
import { type Bag, mapChildren, UNKNOWN, type Value } from "./values";

export interface Encoded {
  readonly msgpack: Uint8Array;
}
export interface AttributePath {
  readonly steps: { attributeName?: string; elementKeyString?: string; elementKeyInt?: number }[];
}
export interface Diagnostic {
  readonly severity: number;
  readonly summary: string;
  readonly detail: string;
  readonly attribute: AttributePath | null;
}
export interface Block {
  readonly attributes: ({ name: string; type: Buffer } & Record<Flag, boolean>)[];
  readonly blockTypes: { typeName: string; block: Block; nesting: number }[];
}
type Flag = "required" | "optional" | "computed" | "sensitive";
type Schemas = Record<string, { block: Block }>;

/** The answers in tfplugin5.proto, less their diagnostics. */
interface Replies {
  GetSchema: { provider: { block: Block }; resourceSchemas: Schemas; dataSourceSchemas: Schemas };
  Configure: unknown;
  ValidateResourceTypeConfig: unknown;
  ValidateDataSourceConfig: unknown;
  ReadDataSource: { state: Encoded };
  PlanResourceChange: {
    plannedState: Encoded;
    requiresReplace: AttributePath[];
    plannedPrivate: Buffer;
    legacyTypeSystem: boolean;
  };
  ApplyResourceChange: { newState: Encoded | null; private: Buffer };
  ReadResource: { newState: Encoded | null; private: Buffer };
  ImportResourceState: { importedResources: { state: Encoded; private: Buffer }[] };
}
export type Method = keyof Replies;
export type Reply<M extends Method> = Replies[M] & { errors: Diagnostic[]; warnings: Diagnostic[] };
export type Caller = <M extends Method>(method: M, request: object, signal?: AbortSignal) => Promise<Reply<M>>;

/** A running terraform-provider-aws, the code that pulumi-aws wraps. */
export interface Terraform extends Service {
  readonly call: Caller;
}

const ERROR = 1;
const SERVICE = loadSync(path.join(__dirname, "tfplugin5.proto"), { longs: Number, defaults: true })[
  "tfplugin5.Provider"
] as grpc.ServiceDefinition;

export async function startTerraform(binary: string): Promise<Terraform> {
  const env: Environment = {
    ...(process.env as Environment),
    PLUGIN_PROTOCOL_VERSIONS: "5",
    TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
    // It logs at trace level unless told otherwise, which takes longer than the work.
    ...Object.fromEntries(["SDK", "SDK_PROTO", "PROVIDER_AWS"].map((part) => [`TF_LOG_${part}`, "off"])),
  };
  const service = await startService([binary], env, () => {});
  const client = new grpc.Client(`unix:${service.greeting.split("|")[3]}`, grpc.credentials.createInsecure(), {
    "grpc.max_receive_message_length": -1,
    "grpc.enable_http_proxy": 0,
  });
  const call: Caller = (method, request, signal) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const { path, requestSerialize, responseDeserialize } = SERVICE[method] as grpc.ServiceDefinition[string];
      const cancel = (): void => pending.cancel();
      const pending = client.makeUnaryRequest(path, requestSerialize, responseDeserialize, request, (error, reply) => {
        signal?.removeEventListener("abort", cancel);
        if (error) return reject(new Error(error.message));
        const diagnostics: Diagnostic[] = reply.diagnostics ?? [];
        const errors = diagnostics.filter(({ severity }) => severity === ERROR);
        resolve({ ...reply, errors, warnings: diagnostics.filter(({ severity }) => severity !== ERROR) });
      });
      signal?.addEventListener("abort", cancel);
    });
  void service.closed.then(() => client.close());
  return { ...service, call };
}

export function explain({ summary, detail }: Diagnostic): string {
  return detail ? `${summary}: ${detail}` : summary;
}

export function orThrow<R extends { errors: Diagnostic[] }>(reply: R): R {
  if (reply.errors.length > 0) throw new Error(reply.errors.map(explain).join("\n"));
  return reply;
}

export function encode(value: Value): Encoded {
  const unknown = new msgpack.ExtData(0, new Uint8Array(1)) as unknown as Value;
  const mark = (part: Value): Value => (part === UNKNOWN ? unknown : mapChildren(part, mark));
  return { msgpack: msgpack.encode(mark(value)) };
}

export function decode(encoded: Encoded | null): Bag | null {
  const mark = (part: Value): Value => (part instanceof msgpack.ExtData ? UNKNOWN : mapChildren(part, mark));
  return encoded?.msgpack.length ? (mark(msgpack.decode(encoded.msgpack) as Value) as Bag | null) : null;
}
