import * as pulumi from "@pulumi/pulumi";

/** An error that Pulumi prints as it is, against the resource and with no stack trace. */
export function plainError(resource: pulumi.Resource, message: string): Error {
  const error = new pulumi.ResourceError(message, resource, true);
  // The SDK inspects every error with colours, and Node loops until memory runs out on a frame in @pulumi/output.ts.
  error.stack = message;
  // The SDK would put 'error serializing property "outputs"' before it.
  return Object.defineProperty(error, "message", { get: () => message, set() {} });
}
