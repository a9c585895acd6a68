"""A loopback stand-in for the metadata service and AWS. It checks signatures and requests with botocore."""

import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.session import Session
from botocore.validate import validate_parameters

INSTANCE_ID = "i-0123456789abcdef0"
KEYS = {"AccessKeyId": "ASIAEXAMPLE", "SecretAccessKey": "not/a+real=key", "Token": "a/session+token=="}


class Refusal(Exception):
    pass


@cache
def service_model(service):
    return Session().get_service_model(service)


class Account:
    """What the agent's calls do. A test can call it directly in the place of a Client."""

    def __init__(self):
        self.region, self.role = "us-east-1", "db-role"
        self.calls = []
        self.failing = {}  # an error code for each action, or for "*"
        self.documents, self.parameters, self.secrets, self.streams = {}, {}, {}, {}
        self.on_detach = lambda volume_id: None

    def handle(self, service, action, request):
        self.calls.append((service, action, request))
        if code := self.failing.get(action) or self.failing.get("*"):
            raise Refusal(code)
        return getattr(self, action)(**request) or {}

    def count(self, action):
        return sum(call[1] == action for call in self.calls)

    def lines(self, stream):
        return self.streams.get(f"{INSTANCE_ID}/{stream}", [])

    def DescribeDocument(self, Name):
        if Name not in self.documents:
            raise Refusal("InvalidDocument")
        return {"Document": {"DocumentVersion": str(len(self.documents[Name]))}}

    def GetDocument(self, Name, DocumentVersion):
        return {"Content": self.documents[Name][int(DocumentVersion) - 1]}

    def GetParameter(self, Name):
        if Name not in self.parameters:
            raise Refusal("ParameterNotFound")
        return {"Parameter": {"Value": self.parameters[Name]}}

    def PutParameter(self, Name, Value, Type, Overwrite):
        assert len(Value) <= 4096 and "{{" not in Value
        self.parameters[Name] = Value

    def GetSecretValue(self, SecretId, VersionId):
        return {"SecretString": json.dumps(self.secrets[VersionId])}

    def CreateLogStream(self, logGroupName, logStreamName):
        assert len(logStreamName) <= 512 and not set(":*") & set(logStreamName)
        self.streams[logStreamName] = []

    def PutLogEvents(self, logGroupName, logStreamName, logEvents):
        if logStreamName not in self.streams:
            raise Refusal("ResourceNotFoundException")
        sizes = [len(event["message"].encode()) + 26 for event in logEvents]
        times = [event["timestamp"] for event in logEvents]
        assert 1 <= len(sizes) <= 10000 and sum(sizes) <= 1048576 and min(sizes) > 26 and max(sizes) <= 262144
        assert times == sorted(times) and times[-1] - times[0] <= 86400000
        self.streams[logStreamName] += [event["message"] for event in logEvents]

    def DetachVolume(self, VolumeId, InstanceId):
        self.on_detach(VolumeId)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def log_message(self, *_):
        pass

    def reply(self, status, text):
        self.send_response(status)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())
        self.close_connection = self.server.hangs_up

    def do_PUT(self):
        self.reply(200 if self.headers["X-aws-ec2-metadata-token-ttl-seconds"] else 400, "token")

    def do_GET(self):
        account = self.server.account
        value = {
            "instance-id": INSTANCE_ID,
            "placement/region": account.region,
            "iam/security-credentials/": account.role,
            f"iam/security-credentials/{account.role}": json.dumps(KEYS),
        }.get(self.path.removeprefix("/latest/meta-data/"))
        self.reply(401 if self.headers["X-aws-ec2-metadata-token"] != "token" else 200 if value else 404, value or "")

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        service = self.headers["Authorization"].split("/")[3]
        metadata = service_model(service).metadata
        if service == "ec2":
            request = dict(parse_qsl(body.decode()))
            action = request.pop("Action")
            assert request.pop("Version") == metadata["apiVersion"]
        else:
            request = json.loads(body)
            prefix, action = self.headers["X-Amz-Target"].split(".")
            assert prefix == metadata["targetPrefix"]
        validate_parameters(request, service_model(service).operation_model(action).input_shape)
        try:
            if self.headers["Authorization"] != self.expected_authorization(service, body):
                raise Refusal("SignatureDoesNotMatch")
            self.reply(200, json.dumps(self.server.account.handle(service, action, request)))
        except Refusal as code:
            xml = f"<Response><Errors><Error><Code>{code}</Code><Message>no</Message></Error></Errors></Response>"
            self.reply(400, xml if service == "ec2" else json.dumps({"__type": f"com.amazon#{code}", "message": "no"}))

    def expected_authorization(self, service, body):
        names = [name for name in map(str.lower, self.headers) if name.startswith(("x-amz-", "content-type", "host"))]
        request = AWSRequest("POST", self.server.url + self.path, {name: self.headers[name] for name in names}, body)
        request.context["timestamp"] = self.headers["X-Amz-Date"]
        signer = SigV4Auth(Credentials(*KEYS.values()), service, self.server.account.region)
        signature = signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)
        signer._inject_signature_to_request(request, signature)
        return request.headers["Authorization"] if self.headers["X-Amz-Security-Token"] == KEYS["Token"] else None


class MockAws(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.account = Account()
        self.hangs_up = False
        threading.Thread(target=self.serve_forever, daemon=True).start()
