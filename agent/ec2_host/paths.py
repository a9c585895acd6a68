"""Every place on the host that the agent uses. What it keeps there must stay readable by later releases."""

# Kept across reboots.
AGENT = "/var/lib/ec2-host/agent.pyz"  # the loader knows this one
FALLBACK = "/var/lib/ec2-host/fallback.pyz"
CANDIDATE = "/var/lib/ec2-host/candidate.pyz"
ENVIRONMENT = "/var/lib/ec2-host/environment"
INSTANCE_ID = "/var/lib/ec2-host/instance-id"
INSTANCES = "/var/lib/ec2-host/instances"  # a folder for each id, as an image made from the host carries them along
UNITS = "/etc/systemd/system"

# Lost at each reboot.
SECRETS = "/run/ec2-host/secrets"
MASKS = "/run/ec2-host/masks.json"
NEW_VOLUME = "/run/ec2-host/new-volume"
VOLUMES_GATE = "/run/ec2-host/volumes-done"
SECRETS_GATE = "/run/ec2-host/secrets-done"
READY = "/run/ec2-host/ready"
EARLY = "/run/ec2-host/early-parts-may-run"
AT_GATE = "/run/ec2-host/early-parts-ended"
ABANDONED = "/run/ec2-host/abandoned"
READY_OUTPUT = "/run/ec2-host/ready-when.log"
BLOCKED = "/run/ec2-host/blocked"
HELD = "/run/ec2-host/held"

# cloud-init's.
CLOUD_INSTANCE = "/var/lib/cloud/instance"
CLOUD_CONFIG = "/run/cloud-init/cloud.cfg"
CLOUD_STATUS = "/run/cloud-init/status.json"
CLOUD_RESULT = "/run/cloud-init/result.json"
CLOUD_LOG = "/var/log/cloud-init.log"
OUTPUT_LOG = "/var/log/cloud-init-output.log"

# The system's.
BOOT_ID = "/proc/sys/kernel/random/boot_id"
PROCESSES = "/proc"
DEVICES = "/dev"
BLOCK_DEVICES = "/sys/block"
DEVICE_NUMBERS = "/sys/dev/block"
SCHEDULED_SHUTDOWN = "/run/systemd/shutdown/scheduled"
