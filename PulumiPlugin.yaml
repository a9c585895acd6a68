runtime:
  name: nodejs
  options:
    typescript: false
