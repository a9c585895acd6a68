import { PolicyPack } from "@pulumi/policy";
import { policies } from "./index";

new PolicyPack("ec2-host", { policies });
