import assert from "node:assert/strict";
import { scenario } from "../../support/engine";
import { imageId } from "./declared";

const refused = (call, code) => assert.rejects(call, { code });
const policy = (...statements) =>
  JSON.stringify({ Version: "2012-10-17", Statement: statements.map((each) => ({ Effect: "Allow", ...each })) });
const AssumeRolePolicyDocument = policy({ Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } });
const ALARM = {
  Namespace: "AWS/EC2",
  MetricName: "StatusCheckFailed_System",
  Statistic: "Maximum",
  ComparisonOperator: "GreaterThanThreshold",
  Threshold: 0,
  Period: 60,
  EvaluationPeriods: 2,
};

describe("the pretend account's other services", () => {
  scenario("refuse tags by their own patterns", async ({ aws }) => {
    const listed = (tags) => ({ Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })) });
    const iam = (RoleName, tags) => aws("iam", "create_role", { RoleName, AssumeRolePolicyDocument, ...listed(tags) });
    const makers = {
      ValidationError: iam,
      ValidationException: (Name, tags) =>
        aws("ssm", "put_parameter", { Name, Type: "String", Value: "x", ...listed(tags) }),
      InvalidParameterException: (logGroupName, tags) => aws("logs", "create_log_group", { logGroupName, tags }),
      InvalidRequestException: (Name, tags) => aws("secretsmanager", "create_secret", { Name, ...listed(tags) }),
      InvalidParameterValue: (AlarmName, tags) =>
        aws("cloudwatch", "put_metric_alarm", { AlarmName, ...ALARM, ...listed(tags) }),
    };
    for (const [code, make] of Object.entries(makers)) {
      await refused(make("tagged", { team: "R&D" }), code);
      await refused(make("tagged", { "a,b": "c" }), code);
      await make("tagged", { "coût centre": "a_.:/=+-@ 1" });
    }
    await refused(iam("twice", { Name: "a", name: "b" }), "InvalidInput");

    const backups = { ExecutionRoleArn: "arn:aws:iam::123456789012:role/any", Description: "Any", State: "ENABLED" };
    const dlm = (Tags) => aws("dlm", "create_lifecycle_policy", { ...backups, Tags });
    await refused(dlm({ "cost centre": "a" }), "InvalidRequestException");
    await dlm({ "a,1": "R&D" });
  });

  scenario("limit the inline policies of a role together, not counting white space", async ({ aws }) => {
    const RoleName = "crowded";
    await aws("iam", "create_role", { RoleName, AssumeRolePolicyDocument });
    const about = (name) => policy({ Action: "s3:GetObject", Resource: `arn:aws:s3:::${name}` });
    const put = (PolicyName, size) => {
      const PolicyDocument = about("x".repeat(size - about("").length)).replaceAll(",", ",\n  ");
      return aws("iam", "put_role_policy", { RoleName, PolicyName, PolicyDocument });
    };
    await put("one", 10000);
    await put("two", 240);
    await put("two", 240);
    await refused(put("two", 241), "LimitExceeded");
  });

  scenario("stop a document at 1,000 versions", async ({ aws }) => {
    const mainSteps = [{ action: "aws:runShellScript", name: "run", inputs: { runCommand: ["true"] } }];
    const version = (n) => ({
      Name: "much-edited",
      Content: JSON.stringify({ schemaVersion: "2.2", description: `${n}`, mainSteps }),
    });
    const update = (n) => aws("ssm", "update_document", { DocumentVersion: "$LATEST", ...version(n) });
    await aws("ssm", "create_document", { DocumentType: "Command", ...version(1) });
    for (let n = 2; n <= 1000; n++) await update(n);
    await refused(update(1001), "DocumentVersionLimitExceeded");
    await aws("ssm", "delete_document", { Name: "much-edited", DocumentVersion: "2" });
    await update(1001);
  });

  scenario("refuse to recover a type that cannot be", async (sandbox) => {
    const alarm = async (InstanceType) => {
      const launch = { ImageId: await imageId(sandbox), InstanceType, MinCount: 1, MaxCount: 1 };
      const [{ InstanceId }] = (await sandbox.aws("ec2", "run_instances", launch)).Instances;
      await sandbox.aws("cloudwatch", "put_metric_alarm", {
        ...ALARM,
        AlarmName: InstanceId,
        Dimensions: [{ Name: "InstanceId", Value: InstanceId }],
        AlarmActions: ["arn:aws:automate:us-east-1:ec2:recover"],
      });
    };
    await alarm("m5.large");
    await refused(alarm("i3.large"), "ValidationError");
  });

  scenario("let an instance write to an encrypted log group only with rights to its key", async ({ aws, awsAs }) => {
    const [RoleName, stream] = ["writer", { logGroupName: "encrypted", logStreamName: "boot" }];
    const kmsKeyId = (await aws("kms", "create_key")).KeyMetadata.Arn;
    await aws("logs", "create_log_group", { logGroupName: stream.logGroupName, kmsKeyId });
    await aws("logs", "create_log_stream", stream);
    const { Role } = await aws("iam", "create_role", { RoleName, AssumeRolePolicyDocument });
    const { Credentials } = await aws("sts", "assume_role", { RoleArn: Role.Arn, RoleSessionName: "i-2" });
    const writeWith = async (...Action) => {
      const PolicyDocument = policy({ Action: "logs:*", Resource: "*" }, { Action, Resource: kmsKeyId });
      await aws("iam", "put_role_policy", { RoleName, PolicyName: "own", PolicyDocument });
      const logEvents = [{ timestamp: Date.now(), message: "hello" }];
      await awsAs(Credentials, "logs", "put_log_events", { ...stream, logEvents });
    };
    await refused(writeWith("kms:Decrypt"), "AccessDeniedException");
    await writeWith("kms:Decrypt", "kms:GenerateDataKey", "kms:DescribeKey");
    await aws("logs", "disassociate_kms_key", { logGroupName: stream.logGroupName });
    await writeWith("kms:Decrypt");
  });
});
