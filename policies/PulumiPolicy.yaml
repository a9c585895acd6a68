description: Keeps EC2 user data valid and running, and data disks safe from replacement.
runtime:
  name: nodejs
  options:
    typescript: false
