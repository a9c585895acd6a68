/**
 * Stands in for the plugins that conda-forge's Pulumi lacks. One warm process serves every run of a sandbox: the
 * engine starts bin/plugin, which connects here and is given a gRPC server of its own until it goes away.
 */
import net from "node:net";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import { LanguageRuntimeService } from "@pulumi/pulumi/proto/language_grpc_pb";
import { ResourceProviderService } from "@pulumi/pulumi/proto/provider_grpc_pb";
import { ProviderPool } from "../bridge/pool";
import { awsProvider } from "../bridge/provider";
import { serve } from "./grpc";
import { languageHost } from "./language";

const [binary = "", folder] = process.argv.slice(2);
process.env.TMPDIR = folder; // for the provider's sockets
const pool = new ProviderPool(binary);

async function attend(socket: net.Socket): Promise<void> {
  const gone = new AbortController();
  socket.on("error", () => socket.destroy()).on("close", () => gone.abort());
  const lines = createInterface({ input: socket })
    .on("error", () => socket.destroy())
    [Symbol.asyncIterator]();
  const nextLine = async (): Promise<string> => (await lines.next()).value ?? "";
  const runInPlugin = async (command: string): Promise<number> => {
    socket.write(`${command}\0`);
    return Number.parseInt(await nextLine(), 10);
  };

  const [kind, engine = "", userAgent = ""] = (await nextLine()).split(" ");
  const server = new grpc.Server({ "grpc.max_receive_message_length": -1 });
  if (kind === "language") serve(server, LanguageRuntimeService, languageHost(engine, runInPlugin));
  else serve(server, ResourceProviderService, awsProvider(pool, { engine, userAgent, signal: gone.signal }));
  const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", grpc.ServerCredentials.createInsecure());
  if (gone.signal.aborted) return server.forceShutdown();
  gone.signal.addEventListener("abort", () => server.forceShutdown());
  socket.write(`${port}\n`);
}

const listener = net.createServer({ noDelay: true }, (socket) => void attend(socket).catch(() => socket.destroy()));
listener.listen(0, "127.0.0.1", () => console.log((listener.address() as net.AddressInfo).port));
