name: ec2-host-postgres
description: Postgres in a private subnet, with separate data and WAL volumes
runtime: nodejs
main: index.ts
