#!/bin/bash
set -euo pipefail

# The volume is mounted by now, and outlives the host: each replacement adds a line.
echo "${greeting} from ${HOSTNAME}" >>/srv/data/greetings
cat /srv/data/greetings
echo "hostsSoFar=$(wc -l </srv/data/greetings)" >>"$EC2_HOST_OUTPUTS"
