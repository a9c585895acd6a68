#!/usr/bin/python3 -I
# Runs the ec2-host agent from SSM, or else its copy on disk. A first boot waits for it without limit.
import base64, hashlib, hmac, json, os, subprocess, sys, time, zlib
from urllib.request import Request, urlopen
from urllib.error import HTTPError

os.environ["http_proxy"] = ""
IMDS = os.getenv("AWS_EC2_METADATA_SERVICE_ENDPOINT") or "http://169.254.169.254"
CACHE = "/var/lib/ec2-host/agent.pyz"
sha = lambda text: hashlib.sha256(text.encode()).hexdigest()

def http(url, body, head, method):
  try:
    return urlopen(Request(url, body, head, method=method), timeout=15).read().decode()
  except OSError as error:
    raise Exception(url, error, isinstance(error, HTTPError) and error.read(400)) from None

def fetch():
  api, h = IMDS.rstrip("/") + "/latest/", "X-aws-ec2-metadata-token"
  token = http(api + "api/token", b"", {h + "-ttl-seconds": "300"}, "PUT")
  meta = lambda path: http(api + "meta-data/" + path, None, {h: token}, "GET").strip()
  region, roles = meta("placement/region"), "iam/security-credentials/"
  role = meta(roles)
  keys = json.loads(meta(roles + role))
  url = os.getenv("AWS_ENDPOINT_URL") or f"https://ssm.{region}.{meta('services/domain')}"
  body = json.dumps({"Name": f"ec2-host-{sha(role)[:16]}-{meta('instance-id')}"})
  now = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
  head = {"content-type": "application/x-amz-json-1.1", "host": url.split("/")[2], "x-amz-date": now,
    "x-amz-security-token": keys["Token"], "x-amz-target": "AmazonSSM.GetDocument"}
  names, scope = ";".join(head), f"{now[:8]}/{region}/ssm/aws4_request"
  request = "POST\n/\n\n" + "".join(f"{k}:{head[k]}\n" for k in head) + f"\n{names}\n{sha(body)}"
  key = b"AWS4" + keys["SecretAccessKey"].encode()
  for text in scope.split("/") + [f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{sha(request)}"]:
    key = hmac.digest(key, text.encode(), "sha256")
  head["authorization"] = (f"AWS4-HMAC-SHA256 Credential={keys['AccessKeyId']}/{scope}, "
    f"SignedHeaders={names}, Signature={key.hex()}")
  step = json.loads(json.loads(http(url, body.encode(), head, "POST"))["Content"])["mainSteps"][0]
  with open("/run/ec2-host.pyz", "wb") as file:
    file.write(zlib.decompress(base64.b64decode(step["inputs"]["runCommand"][0])))
  return file.name

tries = 0
while tries < 10 or not os.path.exists("/var/lib/cloud/instance/sem/config_scripts_user"):
  tries += 1
  for find in [fetch] + [lambda: CACHE] * os.path.exists(CACHE):
    try:
      sys.exit(subprocess.check_call([sys.executable, "-I", find()]))
    except Exception as error:
      if tries % 10 == 0:
        subprocess.run("tee -a /var/log/cloud-init-output.log >/dev/console", shell=True,
          input=f"ec2-host: cannot load the agent from SSM: {error!a}\n".encode())
  time.sleep(min(tries, 10))
sys.exit(1)
