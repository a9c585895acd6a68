import base64
import json
import os
import random
from urllib.parse import quote

from ec2_host import follow, paths, system
from ec2_host.masking import Masker
from ec2_host.secret_files import SecretFiles
from ec2_host.system import ProblemError
from fakes import HostCase, append, masker_of


class Masking(HostCase):
    def test_masks_the_common_spellings(self):
        secret = 'it\'s "p@ss"/wörd'
        spellings = [secret, json.dumps(secret)[1:-1], quote(secret, safe=""), secret.replace("'", "'\\''")]
        spellings += [base64.b64encode(secret.encode() + end).decode() for end in (b"", b"\n")]
        for spelling in spellings:
            self.assertEqual(masker_of(secret).mask_text(f"a {spelling} b"), "a *** b")

    def test_masks_each_line_of_a_key_but_not_lone_braces(self):
        masker = masker_of('{\r\n  "key": "abcdef"\r\n}\r\n')
        self.assertEqual(masker.mask_text('{ "key": "abcdef" }'), "{ *** }")

    def test_masks_a_short_secret_and_ignores_an_empty_one(self):
        self.assertEqual(masker_of("42", "", " \n").mask_text("pin 42 "), "pin *** ")

    def test_masks_the_longer_of_two_secrets_whole(self):
        self.assertEqual(masker_of("hunter", "hunter2-long").mask_text("hunter2-long"), "***")

    def test_no_way_of_writing_a_line_in_pieces_lets_a_secret_through(self):
        chance = random.Random(1)
        for number in range(150):
            text = "".join(chance.choice(["XYZ-XYZ-Q", "a", " ", "é"]) for _ in range(8)) + "\n"
            path, masker = f"{self.root}/{number}", masker_of("XYZ-XYZ-Q")
            append(path, "")
            follower, seen = follow.Follower(path), ""
            for start in range(0, len(text), step := chance.randint(1, 7)):
                append(path, text[start : start + step])
                seen += "".join(follower.read(masker, hurry=True))
            follower.close()
            self.assertEqual(seen, text.strip("\n").replace("XYZ-XYZ-Q", "***"))

    def test_a_secret_across_the_cut_of_a_long_line_is_masked(self):
        for before in range(follow.CHUNK_BYTES - 16, follow.CHUNK_BYTES + 1):
            append(path := f"{self.root}/{before}", "." * before + "top-secret..\n")
            lines = follow.lines_from(path, 0, masker_of("top-secret"))
            self.assertEqual("".join(lines).strip("."), "***")


class Files(HostCase):
    def setUp(self):
        super().setUp()
        self.masker = Masker()
        self.files = SecretFiles(self.client, self.masker)
        self.aws.secrets = {"v1": {"db": "first\n", "api": "ключ-ключ"}, "v2": {"db": "second"}}

    def apply(self, version):
        self.files.apply(version and {"arn": "arn", "versionId": version})
        return {name: system.read(f"{paths.SECRETS}/{name}").decode() for name in os.listdir(paths.SECRETS)}

    def test_writes_exact_files_for_root_only(self):
        self.assertEqual(self.apply("v1"), self.aws.secrets["v1"])
        for path, mode in ((paths.SECRETS, 0o700), (f"{paths.SECRETS}/db", 0o600), (paths.MASKS, 0o600)):
            self.assertEqual(os.stat(path).st_mode & 0o777, mode)

    def test_rotates_and_removes_and_keeps_old_values_masked_after_a_restart(self):
        self.apply("v1")
        self.assertEqual(self.apply("v2"), {"db": "second"})
        self.assertEqual(self.apply(None), {})
        SecretFiles(self.client, masker := Masker())
        self.assertEqual(masker.mask_text("first second"), "*** ***")

    def test_a_restart_needs_no_network(self):
        self.apply("v1")
        self.aws.failing["*"] = "Unreachable"
        self.files = SecretFiles(self.client, Masker())
        self.assertEqual(self.apply("v1"), self.aws.secrets["v1"])

    def test_nothing_may_be_shipped_until_the_secrets_are_known(self):
        self.aws.failing["*"] = "AccessDeniedException"
        with self.assertRaises(ProblemError) as caught:
            self.apply("v1")
        self.assertEqual((caught.exception.code, self.masker.ready), ("secrets-unavailable", False))
