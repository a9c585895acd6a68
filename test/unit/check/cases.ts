// Each case is [why, user data, ...findings], a finding being "E" or "W", its code and its line.
import { gzipSync } from "node:zlib";

export type Case = [why: string, data: string | Buffer, ...findings: string[]];

export const config = (...lines: string[]) => `#cloud-config\n${lines.join("\n")}\n`;
export const bash = (...lines: string[]) => `#!/bin/bash\n${lines.join("\n")}\n`;
export const base64 = (data: string | Buffer) => Buffer.from(data).toString("base64");
/** The first part's headers start on line 5. */
export const mime = (...parts: string[]) =>
  `Content-Type: multipart/mixed; boundary="B"\nMIME-Version: 1.0\n\n${parts.map((part) => `--B\n${part}\n`).join("")}--B--\n`;
export const part = (type: string, body: string, ...headers: string[]) =>
  [`Content-Type: ${type}`, ...headers, "", body].join("\n");
export const encodedPart = (type: string, body: string | Buffer) =>
  part(type, base64(body), "Content-Transfer-Encoding: base64");

const jinja = (...lines: string[]) => `## template: jinja\n${lines.join("\n")}\n`;
const archive = (...lines: string[]) => `#cloud-config-archive\n${lines.join("\n")}\n`;
const runcmd = (...items: string[]) => config("runcmd:", ...items.map((item) => `  - ${item}`));
const file = (...keys: string[]) => config("write_files:", "  - path: /etc/a", ...keys.map((key) => `    ${key}`));
const user = (...keys: string[]) =>
  config("users:", "  - default", "  - name: app", ...keys.map((key) => `    ${key}`));
const named = (name: string, body = bash(`echo ${name}`), type = "text/x-shellscript") =>
  part(type, body, `Content-Disposition: attachment; filename="${name}"`);
const merging = (first: string, second: string, how?: string) =>
  mime(part("text/cloud-config", first), part("text/cloud-config", second, ...(how ? [`Merge-Type: ${how}`] : [])));
const APPEND = "list(append)+dict(no_replace,recurse_list)+str()";
const NODEADM = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n";

// biome-ignore format: one case a line
export const CASES: Record<string, Case[]> = {
  encodings: [
    ["only white space", " \n\n"],
    ["a fault inside gzip", gzipSync(config("a: 1", "\tb: 2")), "E yaml-tab 3"],
    ["gzip cut short", gzipSync(bash("uptime")).subarray(0, 20), "E bad-gzip"],
    ["gzip followed by a line break", Buffer.concat([gzipSync(bash("uptime")), Buffer.from("\n")]), "E bad-gzip"],
    ["gzip followed by zeros", Buffer.concat([gzipSync(bash("uptime")), Buffer.alloc(4)])],
    ["two gzip members", Buffer.concat([gzipSync("#!/bin/sh\n"), gzipSync("uptime\n")])],
    ["wrapped base64", base64(bash("echo ".repeat(20))).replace(/.{76}/, "$&\n"), "E leftover-base64 1"],
    ["a fault inside base64", base64(config("runcmd: uptime")), "W leftover-base64 1", "E wrong-type 1"],
    ["Latin-1 in a script", Buffer.from(bash("echo café"), "latin1"), "E not-utf8 2"],
    ["UTF-8 in a script", bash("echo café ✓")],
    ["too many bytes", bash(`# ${"é".repeat(8200)}`), "E too-large"],
  ],
  headers: [
    ["another case", "#Cloud-Config\npackages: [git]\n"],
    ["words after the header", "#cloud-config for web\npackages: [git]\n"],
    ["an indented header", "  #cloud-config\n  packages: [git]\n"],
    ["a marker above the header", "---\n#cloud-config\npackages: [git]\n", "E misplaced-header 1"],
    ["an underscore, and a second fault below", "#cloud_config\nruncmd: uptime\n", "E misspelt-header 1", "E wrong-type 2"],
    ["swapped letters", "#cloud-confgi\npackages: [git]\n", "E misspelt-header 1"],
    ["a swapped shebang", "!#/bin/bash\nuptime\n", "E misspelt-header 1"],
    ["a template line without its space", "##template: jinja\n#!/bin/sh\nuptime\n", "E misspelt-header 1"],
    ["a byte order mark before a script", `\ufeff${bash("uptime")}`, "E byte-order-mark 1"],
    ["commands alone", "yum update -y\n", "E no-header 1"],
    ["comments alone", "# nothing yet\n", "W no-header 1"],
    ["JSON for an application", '{"cluster": "a"}', "W no-header 1"],
    ["line breaks turned into spaces", "#cloud-config packages: - git", "E empty-config 1"],
    ["a cloud-config under a shebang", bash("#cloud-config", "packages:", "  - git"), "E misplaced-header 2"],
  ],
  "other agents": [
    ["a batch script", "<script>\r\nnet start w32time\r\n</script>"],
    ["PowerShell's own %{ if", "<powershell>\nls |\n%{ if ($_) { $_ } }\n</powershell>"],
    ["Bottlerocket's dotted keys", 'settings.motd = "hi"\n'],
    ["Bottlerocket's bare table", '[settings]\nmotd = "hi"\n'],
    ["Talos", "version: v1alpha1\nmachine:\n  type: worker\n"],
    ["nodeadm with no final line break", mime(part("application/node.eks.aws", NODEADM)).trimEnd()],
    ["a script with no shebang that writes a web page", "cat > a.html <<E\n<script>\n</script>\nE\n", "E no-header 1"],
    ["a spoilt header above a nodeadm file", `# cloud-config\nfinal_message: |\n  ${NODEADM.split("\n")[0]}\n`, "E misspelt-header 1"],
  ],
  MIME: [
    ["no MIME-Version", mime(named("a")).replace("MIME-Version: 1.0\n", ""), "E mime-not-detected 1"],
    ["a blank line above the headers", `\n${mime(named("a"))}`, "E mime-not-detected 1"],
    ["an indented message", mime(named("a")).replace(/^/gm, "  "), "E mime-not-detected 1"],
    ["a blank line under the delimiter", mime(`\n${named("a")}`), "E mime-not-detected 6"],
    ["no blank line under a part's headers", mime("Content-Type: text/x-shellscript\n#!/bin/sh\nuptime")],
    ["a part without headers", mime(`\n${bash("uptime")}`)],
    ["a script before the first delimiter", mime(named("a")).replace("--B", "#!/bin/sh\nuptime\n--B"), "E mime-ignored-text 4"],
    ["one mistyped delimiter", mime(named("a"), named("b")).replace(/(--B.*?)--B/s, "$1--b"), "E mime-boundary 11"],
    ["a script that sends mail", bash("sendmail root <<E", "MIME-Version: 1.0", "Content-Type: multipart/mixed; boundary=x", "E")],
    ["a gzip part", mime(encodedPart("application/x-gzip", gzipSync(bash("uptime"))))],
    ["a gzip part with an accent", mime(encodedPart("application/x-gzip", gzipSync(bash("echo é")))), "E mime-non-ascii 8"],
    ["a gzip part that is not gzip", mime(encodedPart("application/gzip", bash("uptime"))), "E bad-gzip 8"],
    ["gzip marked as a script", mime(encodedPart("text/x-shellscript", gzipSync(bash("uptime")))), "E bad-gzip 8"],
    ["plain text marked as base64", mime(part("text/x-shellscript", bash("uptime"), "Content-Transfer-Encoding: base64")), "E mime-encoding 8"],
    ["a symbol that YAML's double quotes restore", mime(part("text/cloud-config", 'final_message: "done ✓"')), "W mime-non-ascii 7"],
    ["a byte order mark in an encoded cloud-config", mime(encodedPart("text/cloud-config", "\ufeffpackages: [git]"))],
    ["a type that a part handler may take", mime(part("text/part-handler", "#part-handler"), part("text/x-mine", "a")), "W mime-content-type 9"],
    ["an empty script", mime(part("text/x-shellscript", "")), "W no-shebang 7"],
    ["a filename that cleans to nothing", mime(encodedPart("text/x-shellscript", bash("a")).replace("\n", '\nContent-Disposition: attachment; filename="@"\n')), "E script-name 6"],
    ["a filename that an unnamed part gets", mime(named("part-002"), part("text/x-shellscript", bash("b"))), "E script-name 14"],
    ["one filename in two folders", mime(named("a"), named("a", bash("b"), "text/x-shellscript-per-boot"))],
    ["boothooks with one filename", mime(named("a", bash("a"), "text/cloud-boothook"), named("a", bash("b"), "text/cloud-boothook"))],
    ["a script named runcmd with no runcmd key", mime(named("runcmd"))],
  ],
  archives: [
    ["a type without a slash", archive("- type: shell", "  content: a"), "E bad-archive 2"],
    ["a map where the list belongs", archive("type: text/cloud-config"), "E bad-archive 2"],
    ["a setting beside the content", archive("- content: 'a: 1'", "  packages: [git]"), "W unknown-key 2", "E bad-archive 3"],
    ["a fault inside an entry", archive("- content: |", "    #cloud-config", "    runcmd:", "      - echo a: b"), "E unquoted-command 5"],
    ["plain text is not retyped", archive("- type: text/plain", '  content: "#!/bin/sh"'), "E mime-content-type 2"],
    ["an include inside", archive('- "#include https://example.com/a"'), "E bad-archive 2"],
    ["accents are safe", archive('- "#!/bin/sh\\necho é"')],
    ["different launch indexes never meet", archive("- {launch-index: 0, content: 'runcmd: [a]'}", "- {launch-index: 1, content: 'runcmd: [b]'}")],
  ],
  "includes and patches": [
    ["no scheme", "#include\nexample.com/a\n", "E bad-include 2"],
    ["an S3 address", "#include\ns3://bucket/a\n", "E bad-include 2"],
    ["comments and a local file", "#include\n# base\nfile:///etc/a\n"],
    ["no URL", "#include\n", "W bad-include 1"],
    ["a patch", '#cloud-config-jsonp\n[{"op": "add", "path": "/timezone", "value": "UTC"}]'],
    ["a patch that is not JSON", "#cloud-config-jsonp\n- op: add", "E bad-json-patch 1"],
  ],
  merging: [
    ["a later list that holds the earlier one", merging("packages: [a]", "packages: [a, b]")],
    ["appending without recurse_list", merging("packages: [a]", "packages: [b]", "list(append)+dict()"), "E merge-loses-value 12"],
    ["appending with dict(replace)", merging("packages: [a]", "packages: [b]", "list(append)+dict(replace)"), "E merge-loses-value 12"],
    ["replacing on purpose", merging("packages: [a]", "packages: [b]", "dict(replace)+list()"), "W merge-loses-value 12"],
    ["no dict", merging("packages: [a]", "timezone: UTC", "list(append)"), "E bad-merge-setting 10"],
    ["a setting in the first part only", merging(`{merge_how: "${APPEND}", packages: [a]}`, "packages: [b]"), "E merge-loses-value 11"],
    ["the earlier scalar wins", merging("timezone: UTC", "timezone: CET", APPEND), "W merge-loses-value 12"],
    ["maps are merged", merging("ntp: {servers: [a]}", "ntp: {servers: [b], enabled: true}", APPEND)],
  ],
  scripts: [
    ["options after env", "#!/usr/bin/env bash -e\nuptime\n", "E bad-shebang 1"],
    ["env -S", "#!/usr/bin/env -S bash -e -x\nuptime\n"],
    ["a comment on the shebang", "#!/bin/bash # setup\nuptime\n", "E bad-shebang 1"],
    ["Python is not shell, and takes CRLF", "#!/usr/bin/python3\nprint('(')\r\n"],
    ["a boothook without a shebang", "#cloud-boothook\nuptime\n", "E no-shebang 2"],
    ["a carriage return in a comment", bash("# a\r", "uptime")],
    ["an unclosed if", bash("if true; then", "  uptime"), "E shell-syntax 3"],
    ["an unclosed quote", bash("uptime", 'echo "a'), "E shell-syntax 3"],
    ["a fault inside $()", bash("a=$(if true)"), "E shell-syntax 2"],
    ["an indented end of a here-document", bash("cat <<E", "  a", "  E", "uptime"), "E shell-syntax 2"],
    ["a here-document that runs to the end", bash("cat <<E", "a"), "W shell-syntax 2"],
    ["a payload after exit", bash("uptime", "exit 0", ")(")],
    ["bash syntax in bash", bash("[[ -f a ]] && source a", "a=(1 2)")],
    ["bash syntax in runcmd", runcmd("source /etc/a"), "W bash-in-sh 3"],
    ["an if across runcmd items", runcmd("if true; then", "uptime", "fi")],
    ["a fault in a block of runcmd", runcmd("uptime", "|\n    uptime\n    done"), "E shell-syntax 6"],
    ["a fault in bash -c", runcmd('[bash, -c, "if true"]'), "E shell-syntax 3"],
    ["a fault in a written script", file("content: |", "  #!/bin/sh", "  fi"), "W shell-syntax 6"],
  ],
  templates: [
    ["instance data", jinja("#!/bin/sh", "echo {{ ds.meta_data['local-ipv4'] }} {{ v1.region | upper }} {{ region }}")],
    ["set, default and a guard", jinja("{% set a = {'k': {'j': 1}} %}", "#!/bin/sh", "echo {{ a.k.j }} {{ b | default('x') }}{% if c is defined %}{{ c }}{% endif %}")],
    ["branches that set one key", jinja("#cloud-config", "{% if distro == 'a' %}", "packages: [a]", "{% else %}", "packages: [b]", "{% endif %}")],
    ["conditions that exclude each other", jinja("#cloud-config", "{% if distro == 'a' %}", "packages: [a]", "{% endif %}", "{% if distro != 'a' %}", "packages: [b]", "{% endif %}"), "W duplicate-key 7"],
    ["a value that is a whole list", jinja("#cloud-config", "runcmd: {{ ['a'] | tojson }}")],
    ["a tab in the template's own text", jinja("#cloud-config", "runcmd:", "\t- echo {{ region }}"), "E yaml-tab 4"],
    ["an unclosed if", jinja("#!/bin/sh", "{% if region %}"), "E jinja-syntax 3"],
    ["an unclosed value", jinja("#!/bin/sh", "echo {{ region }"), "E jinja-syntax 3"],
    ["a Go range", jinja("#!/bin/sh", "echo {{ range $a }}"), "E jinja-syntax 3"],
    ["an Ansible filter", jinja("#!/bin/sh", "echo {{ region | b64encode }}"), "E jinja-syntax 3"],
    ["a hyphen in a name", jinja("#!/bin/sh", "echo {{ ds.meta_data.instance-id }}"), "E jinja-undefined 3"],
    ["a misspelt name", jinja("#!/bin/sh", "echo {{ v1.regoin }}"), "E jinja-undefined 3"],
    ["a blank line before the shebang", jinja("", "#!/bin/sh"), "E no-shebang 2"],
    ["a boothook", jinja("#cloud-boothook", "#!/bin/sh"), "W jinja-not-rendered 2"],
    ["the template line second", config("## template: jinja", "fqdn: a{{ region }}"), "E jinja-not-rendered 2"],
    ["a template typed as a cloud-config", mime(part("text/cloud-config", jinja("#cloud-config", "fqdn: a{{ region }}"))), "E jinja-not-rendered 7"],
    ["no template line", bash("echo {{ v1.region }}"), "E jinja-not-rendered 2"],
    ["a directive in a script", bash("%{ if a }", "uptime", "%{ endif }"), "W unrendered-template 2"],
    ["a directive that breaks a script", bash("%{ if length(a) > 0 }", "uptime", "%{ endif }"), "E unrendered-template 2"],
    ["an object in a string", bash("echo [object Object] > a"), "E stringified-object 2"],
    ["a CDK token", bash("echo '${Token[TOKEN.12]}'"), "E stringified-object 2"],
    ["a search for that text", bash("grep '[object Object]' a"), "W stringified-object 2"],
  ],
  "cloud-config": [
    ["every tab at once", config("runcmd:", "\t- a", "\t- b", "timezone:\tUTC"), "E yaml-tab 3", "E yaml-tab 4", "E yaml-tab 5"],
    ["a shell test", runcmd("[ -f a ] && echo b"), "E unquoted-command 3"],
    ["a shell test alone", runcmd("[ -f a ]"), "E command-list 3"],
    ["a redirection in list form", runcmd('[echo, a, ">", b]'), "W command-list 3"],
    ["an octal word", runcmd("[chmod, 0755, a]"), "E changed-value 3"],
    ["a comment after a command", runcmd("echo 'a' # it's fine")],
    ["a continued line", runcmd("curl \\\n    -f a"), "W folded-lines 3"],
    ["an impossible date", file("content: 2030-02-30"), "E yaml-syntax 4"],
    ["bare permissions", file("permissions: 644"), "E bad-permissions 4"],
    ["decimal permissions from a program", file("permissions: 420"), "W schema-mismatch 4"],
    ["0o permissions", file("permissions: 0o644")],
    ["symbolic permissions", file("permissions: u+x"), "E bad-permissions 4"],
    ["mode for permissions", file("mode: '0755'"), "E misspelt-key 4"],
    ["a script without |", file("content:", "  #!/bin/sh", "  uptime"), "E folded-lines 4"],
    ["a script in a > block", file("content: >", "  #!/bin/sh", "  uptime"), "E folded-lines 4"],
    ["gzip content", file("encoding: gz+b64", `content: ${base64(gzipSync("a"))}`)],
    ["content that is not gzip", file("encoding: gz+b64", "content: YWJj"), "E bad-file 5"],
    ["a misspelt encoding", file("encoding: base-64", "content: YWJj"), "E bad-file 4"],
    ["runcmd inside a file's entry", file("runcmd: [a]"), "E misplaced-key 4"],
    ["an owner by number", file("owner: 1000:1000"), "E unknown-owner 4"],
    ["the usual user as owner", file("owner: ubuntu:ubuntu"), "W unknown-owner 4"],
    ["an owner that bootcmd makes", `${file("owner: app")}users: [default, app]\nbootcmd: [useradd app]\n`],
    ["no default user", config("users:", "  - name: app"), "W no-default-user 3"],
    ["sudo as a boolean", user("sudo: true"), "E bad-user 5"],
    ["keys for a system user", user("system: true", "ssh_authorized_keys: [a]"), "E bad-user 5"],
    ["a password in octal", user("plain_text_passwd: 0123"), "E changed-value 5"],
    ["a user without a dash", config("users:", "  name: app", "  groups: [a]"), "E wrong-type 3"],
    ["a list under user", config("user:", "  - name: app"), "E wrong-type 3"],
    ["several packages in one string", config("packages: git curl"), "E wrong-type 2"],
    ["one package as a string", config("packages: git"), "W schema-mismatch 2"],
    ["a version as a number", config("packages:", "  - [python, 3.10]"), "E changed-value 3"],
    ["a mode as the whole power_state", config("power_state: reboot"), "E wrong-type 2"],
    ["a key that is only like a known one", config("packagelist: [a]"), "W unknown-key 2"],
    ["CoreOS's spelling", config("coreos: {}", "write-files: [{path: /a}]"), "W unknown-key 2", "W unknown-key 3"],
    ["a key named like a JavaScript member", config("constructor: a", "__proto__: {b: c}"), "W unknown-key 2", "W unknown-key 3"],
  ],
};
