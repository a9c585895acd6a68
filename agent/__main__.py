"""`agent.pyz` prepares a boot, `agent.pyz serve` is the service, and `agent.pyz check` tries out an update."""

import sys


def main(command: str = "boot") -> int:
    # Each command imports only what it needs, as the boot waits for it.
    if command == "boot":
        from ec2_host.boot import boot

        return boot(sys.argv[0])
    from ec2_host import service

    return service.serve(sys.argv[0]) if command == "serve" else service.check()


sys.exit(main(*sys.argv[1:]))
