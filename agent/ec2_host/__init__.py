"""What ec2-host runs on each host. It needs only the standard library of Python 3.9."""
