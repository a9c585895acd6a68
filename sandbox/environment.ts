import os from "node:os";
import path from "node:path";
import type { Environment } from "./processes";

export const DEFAULT_REGION = "us-east-1";

/** Settings that could lead a client to a real account, the user's Pulumi state, or another Python. */
const FOREIGN = /^(AWS_|PULUMI_|TF_|VAULT_|VCR_|MOTO_|BOTO_|PYTHON|OTEL_|NODE_EXTRA_CA_CERTS)|_PROXY$/i;

export function withoutForeignSettings(env: NodeJS.ProcessEnv): Environment {
  return Object.fromEntries(
    Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined && !FOREIGN.test(entry[0])),
  );
}

/** Points every AWS client at the sandbox. As a proxy it refuses everything, which stops clients that go elsewhere. */
export function awsSettings(endpoint: string): Environment {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: "sandbox",
    AWS_SECRET_ACCESS_KEY: "sandbox",
    AWS_REGION: DEFAULT_REGION,
    AWS_CONFIG_FILE: os.devNull,
    AWS_SHARED_CREDENTIALS_FILE: os.devNull,
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_EC2_METADATA_SERVICE_ENDPOINT: endpoint,
    HTTP_PROXY: endpoint,
    HTTPS_PROXY: endpoint,
    NO_PROXY: "127.0.0.1,localhost",
  };
}

export function pulumiSettings(folder: string, endpoint: string): Environment {
  return {
    PULUMI_HOME: path.join(folder, "home"),
    PULUMI_BACKEND_URL: `file://${folder}`,
    PULUMI_CONFIG_PASSPHRASE: "sandbox",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS: "true",
    PULUMI_NODEJS_TRANSPILE_ONLY: "true", // checking the types of @pulumi/aws takes many seconds
    PULUMI_DEBUG_COMMANDS: "true", // for --event-log
    // Stacks keep their key in a pretend Vault, as deriving one from a passphrase costs more than most runs.
    VAULT_SERVER_URL: endpoint,
    VAULT_SERVER_TOKEN: "sandbox",
    TMPDIR: folder,
  };
}

/** The provider's switch for replaying its own tests, which drops the pauses between its polls. */
export const NO_PROVIDER_WAITS: Environment = { VCR_MODE: "REPLAY_ONLY", VCR_PATH: os.devNull };
