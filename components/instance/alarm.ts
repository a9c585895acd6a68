import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { childNames } from "../child-names";
import type { Host } from "../host";
import { derivedFrom } from "../sdk/unknown";
import { tagsFor } from "../tags";

function recoverAction(instanceArn: string): string {
  const [, partition, , region] = instanceArn.split(":");
  return `arn:${partition}:automate:${region}:ec2:recover`;
}

export function createRecoveryAlarm(host: Host, instance: aws.ec2.Instance): pulumi.Resource | undefined {
  const { name, parent, args, values } = host;
  if (!values.recoveryAlarm) return undefined;
  const topics = derivedFrom(args.recoveryAlarm, values.recoveryAlarm.topicArns);
  return new aws.cloudwatch.MetricAlarm(
    childNames(name).recoveryAlarm,
    {
      alarmDescription: `Recovers ${name} when the hardware under it fails`,
      namespace: "AWS/EC2",
      metricName: "StatusCheckFailed_System",
      dimensions: { InstanceId: instance.id },
      statistic: "Minimum",
      period: 60,
      evaluationPeriods: 2,
      comparisonOperator: "GreaterThanThreshold",
      threshold: 0,
      alarmActions: topics.apply((arns) => [instance.arn.apply(recoverAction), ...arns]),
      tags: tagsFor(host, "cloudwatch"),
    },
    { parent },
  );
}
