import { Field } from "./field";
import type { Resource } from "./rule";

/** `auto` is text that the provider encodes unless it is base64 already; `script` is text that needs no header. */
export type Encoding = "auto" | "base64" | "script";

/**
 * What makes an edit of user data run:
 * - `flag`: `userDataReplaceOnChange`
 * - `option`: the `replaceOnChanges` resource option
 * - `itself`: nothing more. The resource is replaced, or is a template whose users decide
 */
export type OnEdit = "flag" | "option" | "itself";

export interface HostType {
  /** The inputs that hold user data. In every path here, `[]` is each item of a list. */
  readonly userData?: Readonly<Record<string, Encoding>>;
  readonly onEdit?: OnEdit;
  /** Inputs that can only describe the root disk. */
  readonly rootDisks?: string;
  /** Lists of EBS disks, each with its settings beside its `deviceName`. */
  readonly ebsDisks?: string;
  /** Lists of device mappings, of which those with `ebs` are EBS disks. */
  readonly mappings?: string;
  readonly metadataOptions?: string;
  /** One lasting machine, whose disks hold data, as opposed to disposable members of a fleet. */
  readonly single?: true;
}

const INSTANCE = {
  userData: { userData: "auto", userDataBase64: "base64" },
  rootDisks: "rootBlockDevice",
  ebsDisks: "ebsBlockDevices[]",
  metadataOptions: "metadataOptions",
} as const;

const NATIVE_INSTANCE = {
  userData: { userData: "base64" },
  mappings: "blockDeviceMappings[]",
  metadataOptions: "metadataOptions",
} as const;

/** Every type of the aws and aws-native providers that launches a host, or says how to launch one. */
const HOST_TYPES: Readonly<Record<string, HostType>> = {
  "aws:ec2/instance:Instance": { ...INSTANCE, onEdit: "flag", single: true },
  "aws:ec2/spotInstanceRequest:SpotInstanceRequest": { ...INSTANCE, onEdit: "itself", single: true },
  "aws:ec2/launchConfiguration:LaunchConfiguration": { ...INSTANCE, onEdit: "itself" },
  "aws:ec2/launchTemplate:LaunchTemplate": { ...NATIVE_INSTANCE, onEdit: "itself" },
  "aws:ec2/spotFleetRequest:SpotFleetRequest": {
    userData: { "launchSpecifications[].userData": "auto" },
    onEdit: "itself",
    rootDisks: "launchSpecifications[].rootBlockDevices[]",
    ebsDisks: "launchSpecifications[].ebsBlockDevices[]",
  },
  "aws:lightsail/instance:Instance": { userData: { userData: "script" }, onEdit: "itself" },
  "aws:imagebuilder/imageRecipe:ImageRecipe": {
    userData: { userDataBase64: "base64" },
    onEdit: "itself",
    mappings: "blockDeviceMappings[]",
  },
  "aws:imagebuilder/containerRecipe:ContainerRecipe": { mappings: "instanceConfiguration.blockDeviceMappings[]" },
  "aws:opsworks/instance:Instance": { ebsDisks: "ebsBlockDevices[]", single: true },
  "aws-native:ec2:Instance": { ...NATIVE_INSTANCE, onEdit: "option", single: true },
  "aws-native:ec2:LaunchTemplate": {
    userData: { "launchTemplateData.userData": "base64" },
    onEdit: "itself",
    mappings: "launchTemplateData.blockDeviceMappings[]",
    metadataOptions: "launchTemplateData.metadataOptions",
  },
  "aws-native:autoscaling:LaunchConfiguration": { ...NATIVE_INSTANCE, onEdit: "itself" },
  "aws-native:ec2:SpotFleet": {
    userData: { "spotFleetRequestConfigData.launchSpecifications[].userData": "base64" },
    onEdit: "itself",
    mappings: "spotFleetRequestConfigData.launchSpecifications[].blockDeviceMappings[]",
  },
  "aws-native:ec2:Ec2Fleet": {
    userData: { "launchTemplateConfigs[].launchTemplateSpecification.launchTemplateSpecificationUserData": "base64" },
    onEdit: "itself",
    mappings: "launchTemplateConfigs[].overrides[].blockDeviceMappings[]",
  },
  "aws-native:lightsail:Instance": { userData: { userData: "script" }, onEdit: "option" },
  "aws-native:imagebuilder:ImageRecipe": {
    userData: { "additionalInstanceConfiguration.userDataOverride": "base64" },
    onEdit: "itself",
    mappings: "blockDeviceMappings[]",
  },
  "aws-native:imagebuilder:ContainerRecipe": { mappings: "instanceConfiguration.blockDeviceMappings[]" },
  "aws-native:workspacesinstances:WorkspaceInstance": {
    userData: { "managedInstance.userData": "auto" },
    onEdit: "itself",
    mappings: "managedInstance.blockDeviceMappings[]",
    metadataOptions: "managedInstance.metadataOptions",
    single: true,
  },
};

export function hostTypeOf(resource: Resource): HostType {
  return HOST_TYPES[resource.type] ?? {};
}

/** The tokens of the host types that pass a test. */
export function hostTypesWith(test: (host: HostType) => unknown): string[] {
  return Object.entries(HOST_TYPES).flatMap(([token, host]) => (test(host) ? [token] : []));
}

/** An instance launched from a template takes from it whatever it does not set itself. */
export function usesLaunchTemplate(resource: Resource): boolean {
  return Field.inputsOf(resource).get("launchTemplate").isSet;
}

/** Whether the resource's parent is an Ec2Host. */
export function isPartOfEc2Host({ urn, type }: Resource): boolean {
  return urn.includes(`ec2-host:index:Ec2Host$${type}::`);
}
