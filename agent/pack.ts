import { zipSync, zlibSync } from "fflate";
import { stripPython } from "./strip";

const { compress }: { compress(data: Buffer, mode: number): number[] } = require("lzma");

/** The agent as the loader expects it: a zip archive that Python can run, compressed as a whole, in base64. */
export function packAgent(read: (path: string) => string, moduleNames: readonly string[]): string {
  const stripped = (path: string): string => stripPython(read(path), path);
  const modules = moduleNames.flatMap((name) => [name, stripped(`ec2_host/${name}.py`)]);
  const files = {
    "__main__.py": Buffer.from(stripped("__main__.py")),
    "ec2_host/__init__.py": Buffer.from(stripped("unpack.py")),
    "ec2_host/modules.lzma": withoutSize(compress(Buffer.from(modules.join("\0")), 3)),
  };
  // Zip stores local time, so a local date gives the same bytes in every time zone.
  const archive = zipSync(files, { level: 0, mtime: new Date(2020, 0, 1, 12) });
  return Buffer.from(zlibSync(archive, { level: 9 })).toString("base64");
}

/** The stream has an end marker, and liblzma before 5.2.6 refuses one whose header gives a size as well. */
function withoutSize(stream: number[]): Uint8Array {
  return Buffer.from(stream).fill(0xff, 5, 13);
}
