#cloud-config
write_files:
  # The package must not make a cluster of its own on the root disk.
  - path: /etc/postgresql-common/createcluster.d/no-main.conf
    content: |
      create_main_cluster = false
  - path: /etc/cron.d/postgres-dump
    content: |
      0 2 * * * postgres cd /srv/postgres/dumps && pg_dump -Fc -f app.new app && mv app.new app.dump
package_update: true
packages:
  - cron
  - postgresql-${version}
