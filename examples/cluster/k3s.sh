#!/bin/bash
set -euo pipefail

# The password by which the cluster knows this node must outlive the host too.
mkdir -p /var/lib/rancher/etc
ln -s /var/lib/rancher/etc /etc/rancher

# k3s ignores both flags on a node that finds its share of the cluster on the volume.
if [ -n "$JOIN" ]; then role=(--server "https://$JOIN:6443"); else role=(--cluster-init); fi

curl --fail --silent --show-error --location https://get.k3s.io |
  sh -s - server --token-file /run/ec2-host/secrets/token "${role[@]}"

until k3s kubectl wait --for condition=Ready "node/$(hostname)" --timeout 10s; do sleep 5; done
