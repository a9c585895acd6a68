import { PolicyPack } from "@pulumi/policy";
import { policies } from "./crossguard";

new PolicyPack("ec2-host", { policies });
