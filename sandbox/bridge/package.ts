/** The package's schema, which YAML programs need. It has every property's name, but gives none a type. */
import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { PULUMI_AWS_VERSION } from "../tools";
import { membersOf, SDK } from "./names";

let schema: string | undefined;

export function packageSchema(): string {
  schema ??= JSON.stringify(readTypings());
  return schema;
}

function readTypings(): object {
  const resources: Record<string, object> = {};
  const functions: Record<string, object> = {};
  for (const file of globSync(["*.d.ts", "*/*.d.ts"], { cwd: SDK, ignore: ["types", "provider.d.ts"] })) {
    const source = fs.readFileSync(path.join(SDK, file), "latin1");
    const token = `aws:${file.includes("/") ? "" : "index/"}${file.replace(".d.ts", "")}`;
    const [, resource] = /^export declare class (\w+) extends pulumi\.CustomResource/m.exec(source) ?? [];
    const [, lookup] = /^export interface Get(\w+)Result /m.exec(source) ?? [];
    if (resource) {
      resources[`${token}:${resource}`] = {
        inputProperties: propertiesOf(source, `interface ${resource}Args `),
        properties: propertiesOf(source, `class ${resource} `),
      };
    } else if (lookup) {
      functions[`${token}:get${lookup}`] = {
        inputs: { properties: propertiesOf(source, `interface Get${lookup}Args `) },
        outputs: { properties: propertiesOf(source, `interface Get${lookup}Result `) },
      };
    }
  }
  const settings = propertiesOf(fs.readFileSync(path.join(SDK, "provider.d.ts"), "latin1"), "interface ProviderArgs ");
  return {
    name: "aws",
    version: PULUMI_AWS_VERSION,
    meta: { moduleFormat: "(.*)(?:/[^/]*)" },
    provider: { inputProperties: settings },
    resources,
    functions,
  };
}

function propertiesOf(source: string, declaration: string): object {
  const start = source.indexOf(`export ${declaration.startsWith("class") ? "declare " : ""}${declaration}`);
  const names = start < 0 ? [] : [...membersOf(source, start).keys()];
  return Object.fromEntries(names.map((name) => [name, { $ref: "pulumi.json#/Any" }]));
}
