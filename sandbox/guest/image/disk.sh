#!/bin/sh
# usage, as root: disk.sh TREE FOLDER
# Lays rootfs/ over a copy of TREE, and packs it as FOLDER/root.img beside its kernel, FOLDER/vmlinuz.
set -eu
tree=$1 image=$2
root=$image/root
trap 'rm -rf "$root"' EXIT
trap 'exit 1' INT TERM

cp -al "$tree" "$root"
cp -r --remove-destination "$(dirname "$0")/rootfs/." "$root"
install -m 644 "$root"/boot/vmlinuz-* "$image/vmlinuz"
sed -i 's/^hosts:.*/hosts: files/' "$root/etc/nsswitch.conf"

systemctl -q --root="$root" enable sandbox-shell.service
systemctl -q --root="$root" mask apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer \
  e2scrub_reap.service fstrim.timer getty-static.service getty@tty1.service serial-getty@ttyS0.service \
  ldconfig.service systemd-firstboot.service systemd-hwdb-update.service systemd-journal-catalog-update.service \
  systemd-sysusers.service systemd-binfmt.service systemd-pstore.service systemd-update-utmp.service \
  systemd-update-utmp-runlevel.service systemd-tmpfiles-clean.timer sys-kernel-debug.mount sys-kernel-tracing.mount \
  sys-fs-fuse-connections.mount dev-hugepages.mount dev-mqueue.mount modprobe@.service

# The kernel finds this partition by its PARTUUID with no initrd. NVMe names change between boots.
truncate -s 2049M "$image/root.img"
printf 'label-id: 0xec2\nstart=2048\n' | sfdisk -q "$image/root.img"
mkfs.ext4 -qF -E offset=1048576,nodiscard,lazy_itable_init=0 -d "$root" "$image/root.img" 2G
