/** Adds to dist/ what `pulumi package add` needs: the provider, and the schema that SDKs are generated from. */
import { writeFileSync } from "node:fs";
import path from "node:path";
import { ComponentProvider } from "@pulumi/pulumi/provider/experimental";
import { buildSync } from "esbuild";
import { name } from "../package.json";

const ROOT = path.resolve(__dirname, "..");
const DIST = path.join(ROOT, "dist");

async function inferSchema(): Promise<string> {
  const { Ec2Host } = require(DIST);
  const schema = await new ComponentProvider({ name, dirname: ROOT, components: [Ec2Host] }).getSchema();
  // The generators append "Args" to a type's name themselves.
  return schema.replace(/(ec2-host:index:\w+)Args"/g, '$1"');
}

buildSync({ entryPoints: [path.join(ROOT, "plugin.ts")], outdir: DIST, format: "cjs", platform: "node" });
void inferSchema().then((schema) => writeFileSync(path.join(DIST, "schema.json"), schema));
