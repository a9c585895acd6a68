import assert from "node:assert/strict";
import { unlessMissing } from "../../../components/lookups/lookup";
import { rangeRefusals } from "../../../components/network/private-ip";
import { UNKNOWN } from "../../../components/sdk/unknown";
import { allowedTags } from "../../../components/tags";

describe("what AWS allows", () => {
  it("of tags, for each service", () => {
    const tags = { team: "R&D", "cost centre": "é 1", Env: "a", env: "b", later: UNKNOWN };
    const keys = (service) => Object.keys(allowedTags(tags, service)).sort().join();
    assert.deepEqual(["ec2", "ssm", "iam", "dlm"].map(keys), [
      "Env,cost centre,env,later,team",
      "Env,cost centre,env,later",
      "cost centre,env,later",
      "Env,env,later,team",
    ]);
  });

  it("of a subnet's addresses", () => {
    const isFree = (address) => rangeRefusals(address, "192.168.2.0/23").length === 0;
    const addresses = ["192.168.1.9", "192.168.2.3", "192.168.2.4", "192.168.2.255", "192.168.3.254", "192.168.3.255"];
    assert.deepEqual(addresses.map(isFree), [false, false, true, true, true, false]);
  });
});

describe("a lookup that fails", () => {
  const fail = (message) => unlessMissing(Promise.reject(new Error(message)));

  it("means that the thing is missing only if AWS or the provider says so", async () => {
    for (const text of ["Your query returned no results.", "no matching EC2 Subnet found", "couldn't find resource"]) {
      assert.equal(await fail(text), undefined);
    }
    for (const text of ["RequestLimitExceeded", "ThrottlingException: Rate exceeded", "AccessDenied", "i/o timeout"]) {
      await assert.rejects(fail(text), { message: text });
    }
  });
});
