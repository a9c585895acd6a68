name: ec2-host-story
description: One host with a data volume, in a network of its own
runtime: nodejs
main: index.ts
