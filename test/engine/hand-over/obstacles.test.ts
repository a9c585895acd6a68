import assert from "node:assert/strict";
import { scenario, succeeded } from "../../support/engine";
import { changed } from "../boot/simulated-host";
import { DATA, database, errorOf, release } from "./harness";

const HANDS_OVER = /serves while the new instance boots/;

describe("a host that cannot hand over", () => {
  scenario("is deleted first, and the preview says why", async (sandbox) => {
    const { aws } = sandbox;
    const host = await database(sandbox);
    const { instanceId: InstanceId } = await host.boot();
    const base = { ...host.args, ...release(2) };
    const previews = async (edit, expected) => {
      host.args = base;
      const { output, steps } = succeeded(await host.run("preview", edit, { args: ["--show-replacement-steps"] }));
      assert.match(output, expected);
      const [first] = steps.filter(({ name }) => name === "db-instance");
      assert.equal(first.op, expected === HANDS_OVER ? "create-replacement" : "delete-replaced");
    };
    await previews({ handOver: false }, /deleted first.*as handOver is false/);
    await previews({ waitForBoot: false }, /deleted first.*waitForBoot is false/);
    await previews({ privateIp: "10.0.1.99" }, /deleted first.*same privateIp/);
    await previews({ associatePublicIp: false }, /deleted first.*only route out/);

    const { VolumeId } = await aws("ec2", "create_volume", { AvailabilityZone: "us-east-1a", Size: 1 });
    await aws("ec2", "attach_volume", { VolumeId, InstanceId, Device: "/dev/sdq" });
    await previews({}, new RegExp(`deleted first.*${VolumeId} is attached`));
    await aws("ec2", "detach_volume", { VolumeId });

    const SubnetId = base.subnetId;
    const [{ VpcId }] = (await aws("ec2", "describe_subnets", { SubnetIds: [SubnetId] })).Subnets;
    const endpoint = (service) =>
      aws("ec2", "create_vpc_endpoint", {
        ...{ VpcId, VpcEndpointType: "Interface", SubnetIds: [SubnetId] },
        ServiceName: `com.amazonaws.us-east-1.${service}`,
      });
    await endpoint("ssm");
    await previews({}, /deleted first.*no route to EC2's API/);
    const { RouteTableId } = (await aws("ec2", "create_route_table", { VpcId })).RouteTable;
    const { NatGatewayId } = (await aws("ec2", "create_nat_gateway", { SubnetId, ConnectivityType: "private" }))
      .NatGateway;
    await aws("ec2", "create_route", { RouteTableId, NatGatewayId, DestinationCidrBlock: "0.0.0.0/0" });
    const { AssociationId } = await aws("ec2", "associate_route_table", { RouteTableId, SubnetId });
    await previews({ associatePublicIp: false }, HANDS_OVER);
    await aws("ec2", "disassociate_route_table", { AssociationId });
    await endpoint("ec2");
    await previews({}, HANDS_OVER);
  });

  scenario("gets its snapshot after the termination and before the attachment", async (sandbox) => {
    const host = await database(sandbox, {
      handOver: false,
      volumes: { data: { ...DATA, snapshotBeforeReplace: true } },
    });
    const { volumeIds } = await host.boot();
    for (const number of [2, 3]) {
      assert.match(succeeded(await host.up(release(number))).output, new RegExp(`snap-\\w+ has ${volumeIds.data}`));
      await host.assertConverged();
    }
    const once = ["TerminateInstances", "RunInstances", "CreateSnapshot", "AttachVolume"].map(
      (call) => `pulumi ${call}`,
    );
    assert.deepEqual(
      (await host.moves()).filter((move) => !move.includes("Address")),
      [...once, ...once],
    );
    succeeded(await host.run("destroy"));
    const Filters = [{ Name: "volume-id", Values: [volumeIds.data] }];
    assert.equal((await sandbox.aws("ec2", "describe_snapshots", { Filters })).Snapshots.length, 2);
  });

  scenario("is refused a restore in the same update, unless it will not go back", async (sandbox) => {
    const host = await database(sandbox);
    const { volumeIds } = await host.boot();
    const { SnapshotId: snapshotId } = await sandbox.aws("ec2", "create_snapshot", { VolumeId: volumeIds.data });
    const refused = await host.run("up", { ...release(2), volumes: { data: { ...DATA, snapshotId } } });
    assert.match(errorOf(refused, "swap-with-replacement"), /two updates/);
    assert.deepEqual(changed(refused), []);
    succeeded(await host.up({ rollback: false }));
    host.first = await host.stack.outputs();
    assert.notEqual(host.first.volumeIds.data, volumeIds.data);
    await host.assertConverged();
  });
});
