import {
  base64,
  CANARY,
  CONFIGURATION,
  FLEET,
  gzipped,
  HIDDEN_USER_DATA,
  multipart,
  NATIVE_INSTANCE,
  ruleCases,
  SCRIPT,
  SPOT,
  shownSecret,
  TABBED,
  TEMPLATE,
} from "./cases";

const LIGHTSAIL = "aws:lightsail/instance:Instance";
const bad = base64(TABBED);

/** Where each type keeps its user data, from the providers' own typings. */
const PLACES = [
  [SPOT, "userData", { userData: TABBED }],
  [CONFIGURATION, "userDataBase64", { userDataBase64: bad }],
  [TEMPLATE, "userData", { userData: bad }],
  [FLEET, "launchSpecifications[1].userData", { launchSpecifications: [{ userData: SCRIPT }, { userData: TABBED }] }],
  [LIGHTSAIL, "userData", { userData: TABBED }],
  ["aws:imagebuilder/imageRecipe:ImageRecipe", "userDataBase64", { userDataBase64: bad }],
  [NATIVE_INSTANCE, "userData", { userData: bad }],
  ["aws-native:ec2:LaunchTemplate", "launchTemplateData.userData", { launchTemplateData: { userData: bad } }],
  ["aws-native:autoscaling:LaunchConfiguration", "userData", { userData: bad }],
  [
    "aws-native:ec2:SpotFleet",
    "spotFleetRequestConfigData.launchSpecifications[0].userData",
    { spotFleetRequestConfigData: { launchSpecifications: [{ userData: bad }] } },
  ],
  [
    "aws-native:ec2:Ec2Fleet",
    "launchTemplateConfigs[0].launchTemplateSpecification.launchTemplateSpecificationUserData",
    { launchTemplateConfigs: [{ launchTemplateSpecification: { launchTemplateSpecificationUserData: bad } }] },
  ],
  ["aws-native:lightsail:Instance", "userData", { userData: TABBED }],
  [
    "aws-native:imagebuilder:ImageRecipe",
    "additionalInstanceConfiguration.userDataOverride",
    { additionalInstanceConfiguration: { userDataOverride: bad } },
  ],
  [
    "aws-native:workspacesinstances:WorkspaceInstance",
    "managedInstance.userData",
    { managedInstance: { userData: bad } },
  ],
];

ruleCases("valid-user-data", {
  valid: [
    { why: "no user data" },
    { why: "the empty values of state", props: { userData: "", userDataBase64: null } },
    { why: "a script", props: { userData: SCRIPT } },
    { why: "base64 in the plain input", props: { userData: base64(SCRIPT) } },
    { why: "wrapped base64", props: { userDataBase64: `${base64(SCRIPT).replace(/.{8}/g, "$&\r\n")}\n` } },
    { why: "gzip", props: { userDataBase64: gzipped(SCRIPT) } },
    { why: "a key that only the schema dislikes", props: { userData: "#cloud-config\nmonitoring_agents: [git]\n" } },
    { why: "Lightsail commands, which need no header", type: LIGHTSAIL, props: { userData: "apt-get update\n" } },
    { why: "a late #! on Lightsail", type: LIGHTSAIL, props: { userData: `# Setup\n${SCRIPT}` } },
    { why: "PowerShell", props: { userData: "<powershell>\nWrite-Host hi\n</powershell>" } },
    { why: "another resource's userData", type: "other:index:Server", props: { userData: TABBED } },
  ],
  invalid: [
    { why: "a tab", props: { userData: TABBED }, path: "userData", says: /^userData, line 4, column 1: .*tab/is },
    { why: "a tab in base64", props: { userDataBase64: bad }, path: "userDataBase64", says: /line 4/ },
    { why: "a tab in base64 in the plain input", props: { userData: bad }, path: "userData", says: /line 4/ },
    { why: "a tab in gzip", props: { userDataBase64: gzipped(TABBED) }, path: "userDataBase64", says: /line 4/ },
    { why: "a tab in a secret that the export shows", props: { userData: shownSecret(TABBED) }, path: "userData" },
    {
      why: "a tab in an encoded part of gzipped multipart",
      props: {
        userDataBase64: gzipped(
          multipart(["text/x-shellscript", SCRIPT], ["text/cloud-config", bad, "Content-Transfer-Encoding: base64\n"]),
        ),
      },
      path: "userDataBase64",
      says: /part 2, line 4/,
    },
    { why: "a script with no #!", props: { userData: `echo ${CANARY}\n` }, path: "userData", says: /#!/ },
    {
      why: "plain text in a launch template",
      type: TEMPLATE,
      props: { userData: SCRIPT },
      path: "userData",
      says: /not base64/,
    },
    { why: "more than 16 KB", props: { userData: SCRIPT + "true\n".repeat(4000) }, path: "userData", says: /16,?384/ },
    {
      why: "a host with inline disks, with a warning about them",
      props: { userData: TABBED, ebsBlockDevices: [{ deviceName: "/dev/sdf" }] },
      path: "userData",
      says: /Move the inline disks to separate volumes first/,
    },
    ...PLACES.map(([type, path, props]) => ({ why: `a tab on ${type}`, type, props, path, says: /line 4/ })),
  ],
  unchecked: HIDDEN_USER_DATA,
});
