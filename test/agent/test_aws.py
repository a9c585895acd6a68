import hashlib
import json
import os
from unittest import mock

from ec2_host import aws
from ec2_host.aws import AwsError, Client, Metadata
from ec2_host.protocol import Document
from fakes import HostCase, server
from mock_aws import INSTANCE_ID, KEYS


class Calls(HostCase):
    def setUp(self):
        super().setUp()
        self.client = Client(Metadata())

    def put(self, value="é ✓"):
        self.client.call("ssm", "PutParameter", Name="p", Value=value, Type="String", Overwrite=True)

    def test_signs_as_botocore_does(self):
        self.put()
        self.client.call_ec2("DetachVolume", VolumeId="vol-1", InstanceId=INSTANCE_ID)
        self.assertEqual(self.aws.parameters, {"p": "é ✓"})
        self.assertEqual(self.aws.count("DetachVolume"), 1)

    def test_a_wrong_key_is_refused(self):
        self.client.metadata.role()
        with mock.patch.dict(KEYS, SecretAccessKey="other"), self.assertRaisesRegex(AwsError, "SignatureDoesNotMatch"):
            self.put()

    def test_gives_the_error_code_of_json_and_xml_services(self):
        self.aws.failing["*"] = "Throttled"
        for call in (self.put, lambda: self.client.call_ec2("DetachVolume", VolumeId="v", InstanceId="i")):
            with self.assertRaises(AwsError) as caught:
                call()
            self.assertEqual(caught.exception.code, "Throttled")

    def test_leaves_out_the_request_that_a_signature_error_quotes(self):
        message = f"It does not match.\n\nThe Canonical String was\n'POST\nx-amz-security-token:{KEYS['Token']}"
        reply = json.dumps({"__type": "InvalidSignatureException", "message": message}).encode()
        with mock.patch.object(self.client, "_post", return_value=(400, reply)), self.assertRaises(AwsError) as caught:
            self.put()
        self.assertEqual(str(caught.exception), "InvalidSignatureException: It does not match.")

    def test_reconnects_when_an_idle_connection_was_closed(self):
        server().hangs_up = True
        for value in "abc":
            self.put(value)
        self.assertEqual(self.aws.count("PutParameter"), 3)

    def test_uses_the_domain_of_its_partition(self):
        metadata = mock.Mock(role=lambda: aws.Role("r", "k", "s", "t"))
        metadata.constant = {"placement/region": "cn-north-1", "services/domain": "amazonaws.com.cn"}.get
        del os.environ["AWS_ENDPOINT_URL"]
        with mock.patch.object(aws, "_connect", side_effect=LookupError) as connect, self.assertRaises(LookupError):
            Client(metadata).call("logs", "CreateLogStream")
        connect.assert_called_once_with("https://logs.cn-north-1.amazonaws.com.cn")

    def test_keeps_its_credentials_while_the_metadata_service_has_none(self):
        self.put()
        self.aws.role = ""
        self.wait(60)
        self.put()


class Documents(HostCase):
    def publish(self, attempt):
        name = f"ec2-host-{hashlib.sha256(self.aws.role.encode()).hexdigest()[:16]}-{INSTANCE_ID}"
        lines = ["#code", "#" + json.dumps({"attempt": attempt})]
        self.aws.documents.setdefault(name, []).append(json.dumps({"mainSteps": [{"inputs": {"runCommand": lines}}]}))
        return name

    def test_downloads_only_what_has_changed(self):
        document = Document(Client(Metadata()))
        for attempt in (0, 1):
            self.publish(attempt)
            self.assertEqual([document.fetch()[1].settings["attempt"] for _ in range(3)], [attempt] * 3)
        self.assertEqual(self.aws.count("GetDocument"), 2)

    def test_follows_a_change_of_role(self):
        document = Document(Client(Metadata()))
        self.publish(0)
        document.fetch()
        self.aws.role = "another-role"
        name = self.publish(0)
        self.wait(10)
        self.assertEqual(document.fetch()[1].document_name, name)
