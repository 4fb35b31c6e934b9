"""The step S3 file output, against a server that checks signatures as Amazon describes them."""
import gzip
import hashlib
import hmac
import re
import unittest

from calls import ENCRYPTED, Calls
from servers import PASSWORD, HttpServer

REGION = "eu-north-1"
ROWS = [{"city": "Köln"}, {"city": "Oslo"}]
KEYS = {"access_key": "AKID", "secret_key": ENCRYPTED}


def bucket(request):
    scope, names, signature = re.fullmatch(r"AWS4-HMAC-SHA256 Credential=AKID/(\S+), SignedHeaders=(\S+), Signature=(\w+)",
                                           request.headers["Authorization"]).groups()
    if scope.split("/")[1] != REGION:
        return 301, {"x-amz-bucket-region": REGION}, b""
    lines = [f"{name}:{request.headers[name]}" for name in names.split(";")]
    canonical = "\n".join([request.method, request.path, "", *lines, "", names, request.headers["x-amz-content-sha256"]])
    text = "\n".join(["AWS4-HMAC-SHA256", request.headers["x-amz-date"], scope, hashlib.sha256(canonical.encode()).hexdigest()])
    key = f"AWS4{PASSWORD}".encode()
    for part in [*scope.split("/"), text]:
        key = hmac.digest(key, part.encode(), "sha256")
    return (200, {}, b"") if key.hex() == signature else (403, {}, b"<Error><Code>SignatureDoesNotMatch</Code></Error>")


class S3(Calls):
    def setUp(self):
        super().setUp()
        self.web = self.enterContext(HttpServer(bucket))
        (self.folder / "tmp").mkdir()
        self.environment.update(AWS_ENDPOINT_URL=self.web.url, TMPDIR=str(self.folder / "tmp"))

    def send(self, name, file=None, **settings):
        self.run_step("S3FileOutputPlugin", ROWS, header="Y", file={"name": name, "extention": "csv", **(file or {})}, **settings)
        self.assertEqual(self.files("tmp"), {})

    def test_an_object_follows_its_bucket_to_its_region(self):
        self.send("s3n://s3n/lake/raw zone/ö+1", compression="GZip", **KEYS)
        self.assertEqual([(each.method, each.path) for each in self.web.requests],
                         [("PUT", "/lake/raw%20zone/%C3%B6%2B1.csv.gz")] * 2)
        self.assertEqual(gzip.decompress(self.web.requests[-1].body).decode(), "city\nKöln\nOslo\n")

    def test_keys_may_come_from_the_environment(self):
        self.send("s3://lake/a", exits=1, says="no access key", file={"do_not_open_new_file_init": "Y"})
        self.environment.update(AWS_ACCESS_KEY_ID="AKID", AWS_SECRET_ACCESS_KEY=PASSWORD, AWS_SESSION_TOKEN="token", AWS_REGION=REGION)
        self.send("s3://lake/a", file={"splitevery": 2})
        self.assertEqual({each.path: each.body.decode() for each in self.web.requests},
                         {"/lake/a_0.csv": "city\nKöln\n", "/lake/a_1.csv": "city\nOslo\n"})
        self.assertEqual(self.web.requests[0].headers["x-amz-security-token"], "token")

    def test_a_refusal_fails_the_run(self):
        self.send("s3://s3/lake/a", access_key="AKID", secret_key="wrong", exits=1, says=["403", "SignatureDoesNotMatch"])

    def test_nothing_is_sent_if_the_step_fails_or_is_redirected(self):
        self.send("s3://s3/lake/a", encoding="US-ASCII", exits=1, says="cannot be written", **KEYS)
        self.environment["SAMOVAR_PATH_MAP"] = "s3://s3/lake=local"
        self.send("s3://s3/lake/a")
        self.assertEqual((self.web.requests, list(self.files("local"))), ([], ["a.csv"]))


if __name__ == "__main__":
    unittest.main()
