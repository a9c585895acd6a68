name: ec2-host-docker
description: A Docker host whose public address survives replacement
runtime: nodejs
main: index.ts
