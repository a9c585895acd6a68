name: ec2-host-cluster
description: Three k3s servers that form one cluster
runtime: nodejs
main: index.ts
