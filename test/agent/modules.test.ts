import assert from "node:assert/strict";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { unzipSync } from "fflate";
import { decompress } from "lzma";
import { stripPython } from "../../agent/strip";
import { agentPayload } from "../../components/agent/bundle";
import { AGENT_SOURCES, askPython } from "./python";

describe("the agent's modules on Python 3.9", () => {
  const listed = [];
  let outcomes = {};

  before(async function () {
    this.timeout(15 * 60_000);
    outcomes = await askPython("run_cases.py");
  });

  for (const file of readdirSync(__dirname).filter((name) => /^test_.*\.py$/.test(name))) {
    for (const suite of readFileSync(join(__dirname, file), "utf8")
      .split(/^class /m)
      .slice(1)) {
      const [name] = suite.match(/^\w+/);
      describe(name, () => {
        for (const [, method] of suite.matchAll(/^ {4}def (test_\w+)/gm)) {
          const id = `${file.slice(0, -3)}.${name}.${method}`;
          listed.push(id);
          it(method.slice(5).replaceAll("_", " "), () => assert.ok(outcomes[id] === "", outcomes[id] ?? "did not run"));
        }
      });
    }
  }

  it("reports every case that ran", () => {
    assert.deepEqual(
      Object.entries(outcomes).filter(([id]) => !listed.includes(id)),
      [],
    );
  });
});

const AWKWARD_SOURCES = {
  "# in strings": `a = "#1" '#2' # gone\nb = f"{a!r:#>9} # {a['#']}"\nc = """\n# kept  \n""" + r"\\"#" # "gone"\n`,
  "text that is not ASCII": `"""😀"""\na = "é😀"  # ✓\ndef f(b: int): return "😀"\n`,
  "only a docstring": `"""m"""\nclass A:\n    """a\n    b"""  # c\n    # d\ndef f(): "f"\nasync def g():\n    r"""\\d"""\n`,
  "a docstring after a comment": `# c\n"""m"""\ndef f():  # c\n    # c\n    """f"""\n    return 1\n`,
  "strings that are no docstrings": `def f():\n    f"{g()}"\ndef g():\n    b"x"\ndef h():\n    "a".strip()\n    "b"\nif f:\n    "c"\n`,
  fields: `class A(NamedTuple):\n    a: int\n    b: str = ""\n    if c:\n        d: int = 1\n    def f(self):\n        self.e: int = 1\n`,
  parameters: `def f(a: int, /, b: "x" = 1, *c: str, d: A[1:2] = {1: 2}, **e: B) -> C | None:\n    return lambda g: g\n`,
  "a name without a value": "a: int\ndef f():\n    b: int\n    c: int = b\n",
  "annotations over several lines": `def f(\n    a: int,  # c\n) -> tuple[\n    int,  # c\n]:\n    b: dict[\n        int, str\n    ] = {}\n`,
  "a bare yield": `def f(a: int):\n    try:\n        yield  # c\n    finally:\n        b: int = 1\n`,
};

describe("the agent as it is published", function () {
  this.timeout(15 * 60_000);
  const archive = () => inflateSync(Buffer.from(agentPayload(), "base64"));

  it("is its source, line for line, but for comments, docstrings and annotations", async () => {
    const zipped = unzipSync(archive());
    const texts = Buffer.from(decompress(zipped["ec2_host/modules.lzma"])).toString().split("\0");
    const modules = texts.flatMap((name, index) => (index % 2 ? [] : [[`ec2_host/${name}.py`, texts[index + 1]]]));
    const files = [["__main__.py", zipped["__main__.py"]], ["unpack.py", zipped["ec2_host/__init__.py"]], ...modules];
    const read = (name) => readFileSync(join(AGENT_SOURCES, name), "utf8");
    const pairs = Object.fromEntries(files.map(([name, data]) => [name, [read(name), Buffer.from(data).toString()]]));
    assert.deepEqual(await askPython("compare_stripped.py", pairs), {});
  });

  it("would be so with awkward code too", async () => {
    const pairs = Object.entries(AWKWARD_SOURCES).map(([name, source]) => [name, [source, stripPython(source, name)]]);
    assert.deepEqual(await askPython("compare_stripped.py", Object.fromEntries(pairs)), {});
  });

  it("would be caught out if it were not", async () => {
    const pairs = { code: ["a = '#'", "a = ''"], line: ["# c\na = 1", "a = 1"], comment: ["a = 1 # c", "a = 1 # c"] };
    assert.deepEqual(Object.keys(await askPython("compare_stripped.py", pairs)), Object.keys(pairs));
  });

  it("is not made from code that the parser cannot read", () => {
    assert.throws(() => stripPython("a = 1\ndef (:\n", "bad.py"), /bad\.py at line 2/);
  });

  it("passes its modules' tests", async () => {
    const folder = mkdtempSync(join(tmpdir(), "ec2-host-agent-"));
    try {
      writeFileSync(join(folder, "agent.pyz"), archive());
      const outcomes = Object.values(await askPython("run_cases.py", null, join(folder, "agent.pyz")));
      assert.deepEqual(new Set(outcomes), new Set([""]));
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
});
