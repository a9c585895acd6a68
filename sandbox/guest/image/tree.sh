#!/bin/sh
# usage, as root: tree.sh RELEASE FOLDER
# Makes FOLDER a minimal Debian with cloud-init, from the Debian mirror that apt is configured with.
set -eu
release=$1 tree=$2
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1)
draft=$tree.$$
trap 'rm -rf --one-file-system "$draft"' EXIT
trap 'exit 1' INT TERM

INITRD=No mmdebstrap --variant=apt --dpkgopt=force-unsafe-io \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
  --dpkgopt='path-exclude=/usr/share/locale/*/LC_MESSAGES/*' \
  --include=linux-image-cloud-amd64,systemd-sysv,udev,dbus,ifupdown,isc-dhcp-client,iproute2 \
  --include=cloud-init,cloud-guest-utils,curl,e2fsprogs,xfsprogs,openssh-client,sudo \
  "$release" "$draft" "deb ${mirror:-http://deb.debian.org/debian} $release main"
mv -T "$draft" "$tree" || [ -d "$tree" ]
