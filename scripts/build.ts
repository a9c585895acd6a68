import { buildSync } from "esbuild";

buildSync({
  entryPoints: ["index.ts"],
  outfile: "dist/index.js",
  bundle: true,
  packages: "external",
  platform: "node",
  target: "node20",
});
