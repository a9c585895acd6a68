name: ec2-host-breaks-the-rules
description: A plain instance that the policy pack stops three times
runtime: nodejs
main: index.ts
