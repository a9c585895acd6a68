import { GetRequiredPluginsResponse, type RunRequest, RunResponse } from "@pulumi/pulumi/proto/language_pb";
import { PluginInfo } from "@pulumi/pulumi/proto/plugin_pb";
import { join, split } from "shlex";
import type { Methods } from "./grpc";

/** The SDK's runner exits with this once it has reported the program's error itself. */
const ALREADY_REPORTED = 32;

/** Stands in for the Node.js language host: it starts the runner of the program's own SDK. */
export function languageHost(engine: string, runInPlugin: (command: string) => Promise<number>): Methods {
  return {
    getPluginInfo: async () => new PluginInfo(),
    getRequiredPlugins: async () => new GetRequiredPluginsResponse(),
    async run(request: RunRequest) {
      const code = await runInPlugin(`${join(["cd", request.getPwd()])} && ${join(runnerCommand(request, engine))}`);
      if (code === ALREADY_REPORTED) return new RunResponse().setBail(true);
      return new RunResponse().setError(code === 0 ? "" : `Program exited with non-zero exit code: ${code}`);
    },
  };
}

function runnerCommand(request: RunRequest, engine: string): string[] {
  const options = request.getInfo()?.getOptions()?.toJavaScript() ?? {};
  const env = {
    PULUMI_CONFIG: JSON.stringify(Object.fromEntries(request.getConfigMap().toArray())),
    PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(request.getConfigsecretkeysList()),
    ...(options.typescript === false ? {} : { PULUMI_NODEJS_TYPESCRIPT: "true" }),
    ...(options.tsconfig ? { PULUMI_NODEJS_TSCONFIG_PATH: options.tsconfig } : {}),
  };
  const flags = {
    monitor: request.getMonitorAddress(),
    engine,
    organization: request.getOrganization(),
    project: request.getProject(),
    stack: request.getStack(),
    pwd: request.getPwd(),
    parallel: request.getParallel(),
    ...(request.getDryrun() ? { "dry-run": true } : {}),
  };
  return [
    "env",
    ...Object.entries(env).map(([name, value]) => `${name}=${value}`),
    "node",
    ...split(String(options.nodeargs ?? "")),
    require.resolve("@pulumi/pulumi/cmd/run", { paths: [request.getPwd(), __dirname] }),
    ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, String(value)]),
    request.getProgram() || ".",
  ];
}
