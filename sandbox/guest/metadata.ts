import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";

/** What the metadata service knows about one instance. */
export interface Identity {
  readonly instanceId: string;
  readonly instanceType: string;
  readonly imageId: string;
  readonly zone: string;
  readonly privateIp: string;
  readonly accountId: string;
  readonly userData: Buffer;
  readonly role?: Role;
}

export interface Role {
  readonly name: string;
  readonly profileArn: string;
  readonly credentials: { AccessKeyId: string; SecretAccessKey: string; Token: string };
}

export interface MetadataService {
  readonly port: number;
  /** Whether anything on the guest has asked for the role's credentials yet. */
  credentialsServed(): boolean;
  close(): void;
}

export const GUEST_MAC = "52:54:00:12:34:56";
const HOUR = 3_600_000;

/** An IMDSv2 mock on loopback. Like the real one with `httpTokens: "required"`, it refuses requests without a token. */
export async function serveMetadata(identity: Identity): Promise<MetadataService> {
  const token = randomUUID();
  let credentialsServed = false;
  const server = createServer((request, response) => {
    credentialsServed ||= /security-credentials\/./.test(request.url ?? "");
    const [status, body = ""] = answer(request, token, identity);
    response.writeHead(status, { "content-length": Buffer.byteLength(body) }).end(body);
  });
  // A slow guest must never find that the connection it kept has been closed.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    credentialsServed: () => credentialsServed,
    close: () => server.close().closeAllConnections(),
  };
}

function answer(request: IncomingMessage, token: string, identity: Identity): [number, (string | Buffer)?] {
  const [, ...segments] = decodeURIComponent(request.url ?? "")
    .split("/")
    .filter(Boolean);
  const path = segments.join("/");
  if (request.method === "PUT" && path === "api/token") {
    return request.headers["x-aws-ec2-metadata-token-ttl-seconds"] ? [200, token] : [400];
  }
  if (request.headers["x-aws-ec2-metadata-token"] !== token) return [401];
  const files = metadataFiles(identity);
  const body = files[path] ?? listFolder(Object.keys(files), path);
  return body.length > 0 ? [200, body] : [404];
}

function listFolder(paths: string[], folder: string): string {
  const inside = paths.filter((path) => path.startsWith(`${folder}/`)).map((path) => path.slice(folder.length + 1));
  return [...new Set(inside.map((path) => path.replace(/\/.*/, "/")))].join("\n");
}

function metadataFiles(identity: Identity): Record<string, string | Buffer> {
  const { instanceId, instanceType, imageId, zone, privateIp, accountId, role } = identity;
  const region = zone.slice(0, -1);
  const document = { accountId, availabilityZone: zone, imageId, instanceId, instanceType, privateIp, region };
  return {
    "user-data": identity.userData,
    "dynamic/instance-identity/document": JSON.stringify(document),
    "meta-data/ami-id": imageId,
    "meta-data/instance-id": instanceId,
    "meta-data/instance-type": instanceType,
    "meta-data/local-hostname": `ip-${privateIp.replaceAll(".", "-")}`,
    "meta-data/local-ipv4": privateIp,
    "meta-data/mac": GUEST_MAC,
    [`meta-data/network/interfaces/macs/${GUEST_MAC}/device-number`]: "0",
    [`meta-data/network/interfaces/macs/${GUEST_MAC}/local-ipv4s`]: privateIp,
    "meta-data/placement/availability-zone": zone,
    "meta-data/placement/region": region,
    "meta-data/services/domain": "amazonaws.com",
    "meta-data/services/partition": "aws",
    ...(role && {
      "meta-data/iam/info": JSON.stringify({ Code: "Success", InstanceProfileArn: role.profileArn }),
      [`meta-data/iam/security-credentials/${role.name}`]: JSON.stringify({
        Code: "Success",
        ...role.credentials,
        Expiration: new Date(Date.now() + 6 * HOUR).toISOString().replace(/\.\d+/, ""),
      }),
    }),
  };
}
