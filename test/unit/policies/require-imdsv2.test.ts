import { CONFIGURATION, ENCRYPTED, FLEET, ruleCases, TEMPLATE, UNKNOWN } from "./cases";

const path = "metadataOptions.httpTokens";
const launchTemplate = { id: "lt-1" };

ruleCases("require-imdsv2", {
  valid: [
    { why: "required tokens", props: { metadataOptions: { httpTokens: "required", httpEndpoint: UNKNOWN } } },
    { why: "a disabled service", props: { metadataOptions: { httpEndpoint: "disabled" } } },
    { why: "an instance that leaves it to a template", props: { launchTemplate } },
    { why: "a spot fleet, which has no such input", type: FLEET, props: { launchSpecifications: [{}] } },
  ],
  invalid: [
    { why: "an instance that says nothing", path, says: /"required"/ },
    {
      why: "optional tokens over a template",
      props: { launchTemplate, metadataOptions: { httpTokens: "optional" } },
      path,
    },
    { why: "a launch template", type: TEMPLATE, path },
    { why: "a launch configuration", type: CONFIGURATION, path },
    { why: "a native launch template", type: "aws-native:ec2:LaunchTemplate", path: `launchTemplateData.${path}` },
  ],
  unchecked: [
    { why: "unknown tokens", props: { metadataOptions: { httpTokens: UNKNOWN } }, path, cause: "unknown" },
    { why: "secret options", props: { metadataOptions: ENCRYPTED }, path: "metadataOptions", cause: "encrypted" },
  ],
});
