#!/bin/bash
# Runs on every new host, so it must work on empty volumes and on ones that hold the database.
set -euo pipefail

data=/srv/postgres/data/$VERSION
wal=/srv/postgres/wal/$VERSION

# A new image may give the postgres user another number.
chown -R postgres:postgres /srv/postgres

if [ -e "$data/PG_VERSION" ]; then
  # pg_createcluster takes over an existing cluster that has its configuration inside.
  cp /srv/postgres/data/config/{postgresql,pg_hba,pg_ident}.conf "$data"
  chown postgres:postgres "$data"/*.conf
  pg_createcluster "$VERSION" main --datadir "$data"
else
  pg_createcluster "$VERSION" main --datadir "$data" -- --waldir "$wal" --data-checksums
  cp -a "/etc/postgresql/$VERSION/main" /srv/postgres/data/config
fi

pg_conftool "$VERSION" main set listen_addresses '*'
echo "host app app $CLIENTS scram-sha-256" >>"/etc/postgresql/$VERSION/main/pg_hba.conf"
systemctl restart "postgresql@$VERSION-main"

# psql reads the password from its environment, so that it is on no command line.
APP_PASSWORD=$(cat /run/ec2-host/secrets/appPassword) runuser -u postgres -- psql -v ON_ERROR_STOP=1 <<'SQL'
\getenv password APP_PASSWORD
SELECT 'CREATE ROLE app LOGIN' WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = 'app') \gexec
SELECT 'CREATE DATABASE app OWNER app' WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = 'app') \gexec
ALTER ROLE app PASSWORD :'password';
SQL

echo "version=$(runuser -u postgres -- psql -Atc 'SHOW server_version')" >>"$EC2_HOST_OUTPUTS"
