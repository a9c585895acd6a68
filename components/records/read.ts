import * as aws from "@pulumi/aws";
import { lookUp, shared } from "../lookups/lookup";
import type { Component } from "../refusal";
import { isUnknown, type Maybe } from "../sdk/unknown";
import { parseRecords, RECORDS_PATH, type Records } from "./format";

export const NO_RECORDS: Records = { volumes: [] };

export async function readRecords(host: Component, hostId: Maybe<string>): Promise<Records> {
  if (isUnknown(hostId)) return NO_RECORDS;
  const found = await lookUp(
    host,
    "the host's records in Parameter Store",
    readPath(host, `${RECORDS_PATH}/${hostId}`),
  );
  return found.get(hostId) ?? NO_RECORDS;
}

/** Those of every host in the region, which takes a call for each ten parameters. */
export function readAllRecords(host: Component): Promise<Map<string, Records>> {
  return shared(host, RECORDS_PATH, () => readPath(host, RECORDS_PATH));
}

async function readPath({ parent }: Component, path: string): Promise<Map<string, Records>> {
  const { names = [], values = [] } = await aws.ssm.getParametersByPath({ path, recursive: true }, { parent });
  return parseRecords(names, values);
}
