name: ec2-host-adoption
description: Takes over an instance that was made by hand or by Terraform
runtime: nodejs
main: index.ts
