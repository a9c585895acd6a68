import {
  base64,
  CONFIGURATION,
  ENCRYPTED,
  FLEET,
  GROUP,
  NATIVE_INSTANCE,
  ruleCases,
  SCRIPT,
  SPOT,
  TEMPLATE,
  UNKNOWN,
} from "./cases";

const FLAG = "userDataReplaceOnChange";
const replaced = { userData: SCRIPT, [FLAG]: true };
const flagIgnored = { props: { userData: SCRIPT }, options: { ignoreChanges: [FLAG] } };
const instanceRefresh = { strategy: "Rolling" };
const group = (version, more = {}) => ({
  type: GROUP,
  props: { launchTemplate: { id: "lt-1", version }, instanceRefresh, ...more },
});
const mixed = (launchTemplate) => ({
  type: GROUP,
  props: { instanceRefresh, mixedInstancesPolicy: { launchTemplate } },
});
const native = { type: NATIVE_INSTANCE, props: { userData: base64(SCRIPT) } };

ruleCases("replace-on-user-data-change", {
  valid: [
    { why: "an adopted Ec2Host", ...flagIgnored, parent: "ec2-host:index:Ec2Host$" },
    { why: "an instance with no user data", props: { userData: "", [FLAG]: false } },
    { why: "the flag", props: replaced },
    { why: "the flag beside unknown user data", props: { userData: UNKNOWN, [FLAG]: true } },
    {
      why: "other ignored inputs",
      props: replaced,
      options: { ignoreChanges: ["ami", "tags.userData", 'tags["*"]', ""] },
    },
    { why: "ignoring the input that is not used", props: replaced, options: { ignoreChanges: ["userDataBase64"] } },
    { why: "a spot request, which is always replaced", type: SPOT, props: { userData: SCRIPT, [FLAG]: false } },
    { why: "a launch template", type: TEMPLATE, props: { userData: base64(SCRIPT) } },
    { why: "a launch configuration", type: CONFIGURATION, props: { userData: SCRIPT } },
    {
      why: "a group with a refresh and a numbered version",
      ...group("7"),
      options: { ignoreChanges: ["desiredCapacity"] },
    },
    { why: "a group whose version is the output of a new template", ...group(UNKNOWN) },
    {
      why: "a refreshed group with a launch configuration",
      type: GROUP,
      props: { launchConfiguration: "lc", instanceRefresh },
    },
    {
      why: "a mixed group",
      ...mixed({ launchTemplateSpecification: { version: "2" }, overrides: [{ instanceType: "m7g.large" }] }),
    },
    { why: "a native group, which cannot refresh", type: "aws-native:autoscaling:AutoScalingGroup" },
    { why: "a native instance whose state shows the option", ...native, options: { replaceOnChanges: ["userData"] } },
  ],
  invalid: [
    { why: "ignoring the missing flag", ...flagIgnored, path: FLAG },
    { why: "no flag", props: { userData: SCRIPT }, path: FLAG, says: /Set userDataReplaceOnChange: true/ },
    { why: "a false flag", props: { userDataBase64: base64(SCRIPT), [FLAG]: false }, path: FLAG },
    { why: "no flag beside unknown user data", props: { userData: UNKNOWN }, path: FLAG },
    { why: "no flag beside encrypted user data", props: { userData: ENCRYPTED }, path: FLAG },
    {
      why: "a host with inline disks, with a warning about them",
      props: { userData: SCRIPT, ebsBlockDevices: [{ deviceName: "/dev/sdf" }] },
      path: FLAG,
      says: /Move the inline disks to separate volumes first/,
    },
    ...["userData", '["userData"]', "*", "[*]"].map((pattern) => ({
      why: `ignoring ${pattern}`,
      props: replaced,
      options: { ignoreChanges: [pattern] },
      path: "ignoreChanges",
    })),
    {
      why: "ignoring user data that the old state lacks",
      options: { ignoreChanges: ["userData"] },
      path: "ignoreChanges",
    },
    {
      why: "ignoring a fleet's user data",
      type: FLEET,
      props: { launchSpecifications: [{ userData: SCRIPT }] },
      options: { ignoreChanges: ["launchSpecifications[*].userData"] },
      path: "ignoreChanges",
    },
    { why: "a group with no refresh", ...group("7", { instanceRefresh: undefined }), path: "instanceRefresh" },
    ...["$Latest", "$Default", undefined].map((version) => ({
      why: `a group on version ${version}`,
      ...group(version),
      path: "launchTemplate.version",
      says: /latestVersion/,
    })),
    {
      why: "a group that ignores its template",
      ...group("7"),
      options: { ignoreChanges: ["launchTemplate"] },
      path: "ignoreChanges",
    },
    {
      why: "an override on $Latest",
      ...mixed({
        launchTemplateSpecification: { version: "2" },
        overrides: [{ launchTemplateSpecification: { version: "$Latest" } }],
      }),
      path: "mixedInstancesPolicy.launchTemplate.overrides[0].launchTemplateSpecification.version",
    },
  ],
  unchecked: [
    { why: "an unknown flag", props: { userData: SCRIPT, [FLAG]: UNKNOWN }, path: FLAG, cause: "unknown" },
    { why: "an encrypted version", ...group(ENCRYPTED), path: "launchTemplate.version", cause: "encrypted" },
    {
      why: "an unknown mixed policy",
      ...mixed(UNKNOWN),
      path: "mixedInstancesPolicy.launchTemplate",
      cause: "unknown",
    },
    { why: "a native instance", ...native, path: "userData", cause: "invisible", says: /replaceOnChanges/ },
  ],
});
