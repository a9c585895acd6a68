"""Serves the pretend AWS account on a free loopback port, and prints its address."""

import logging
import os

from werkzeug.serving import make_server

from .app import App

os.environ.update(AWS_CONFIG_FILE=os.devnull, AWS_SHARED_CREDENTIALS_FILE=os.devnull, AWS_EC2_METADATA_DISABLED="true")
logging.getLogger("werkzeug").setLevel(logging.ERROR)
app = App()
server = make_server("127.0.0.1", 0, app, threaded=True)
app.control.endpoint = f"http://127.0.0.1:{server.port}"
print(app.control.endpoint, flush=True)
server.serve_forever()
