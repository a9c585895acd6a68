- id: ec2-host-check
  name: ec2-host check
  description: Says what cloud-init would drop, ignore or damage in EC2 user data.
  # User data has no file type of its own, so the command picks it out.
  entry: cli/pre-commit.cjs check --only-user-data
  language: script
  require_serial: true
