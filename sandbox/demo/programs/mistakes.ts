import * as pulumi from "@pulumi/pulumi";
import { Ec2Host } from "ec2-host";

new Ec2Host("careless", {
  subnetId: new pulumi.Config().require("subnetId"),
  instanceType: "t3.small",
  userData: [
    { file: "fixtures/tab.yml" },
    { content: "echo 'a script with no first line'" },
    { file: "missing.sh" },
    { content: "#!/bin/sh\necho ${color}", vars: { colour: "green" } },
  ],
  volumes: { archive: { type: "sc1", sizeGiB: 10 } },
});
