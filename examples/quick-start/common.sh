#!/bin/bash
set -euo pipefail

echo "This host belongs to the stack ${stack}." | tee /etc/motd
