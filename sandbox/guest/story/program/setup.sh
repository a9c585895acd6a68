#!/bin/bash
set -euo pipefail

echo "Setting up release ${release}"
if [ "${release}" = broken ]; then
  echo "There is no release ${release}" >&2
  exit 1
fi

if [ -e /data/note ]; then
  echo "Found a note on the data volume: $(cat /data/note)"
else
  echo "release ${release} was here, $(head -c 8 /proc/sys/kernel/random/uuid)" >/data/note
  echo "Left a note on the data volume: $(cat /data/note)"
fi

{
  echo "release=${release}"
  echo "note=$(cat /data/note)"
  echo "dataMiB=$(df -m --output=size /data | tail -n 1 | tr -d ' ')"
} >>"$EC2_HOST_OUTPUTS"
