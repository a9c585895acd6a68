name: ec2-host-quick-start
description: One host with a data volume, built from two template files
runtime: nodejs
main: examples/quick-start/index.ts
