#cloud-config
packages:
  - git
	- podman
