"""Runs the receiver against every signature vector of both contract packs."""

import hmac
import io
import json
import logging
import unittest
from pathlib import Path

from leadscore_receiver import Key, Receiver

CONTRACTS = Path(__file__).resolve().parents[2] / "contracts"
logging.getLogger().addHandler(logging.NullHandler())


def vectors():
    for pack in (CONTRACTS / "lead-scoring/v2", CONTRACTS / "lead-scoring-webhook/v1"):
        file = json.loads((pack / "signature-vectors.json").read_bytes())
        assert file["vectors"]
        for vector in file["vectors"]:
            yield vector | {"protocol": file["protocol"], "body": (pack / vector["fixture"]).read_bytes()}


def post(vector, late=0, **key):
    keys = [Key(**{"secret": vector["secret"], "id": vector.get("key_id")} | key)]
    receiver = Receiver(vector["protocol"], keys, lambda event: (200, event), lambda: vector["signed_at"] + late)
    environ = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in vector["headers"].items() if value}
    environ |= {"CONTENT_LENGTH": str(len(vector["body"])), "wsgi.input": io.BytesIO(vector["body"])}
    statuses = []
    body = receiver(environ, lambda status, _headers: statuses.append(int(status[:3])))
    return statuses[0], json.loads(b"".join(body))


def signed(vector, body):
    headers = {name.lower(): value for name, value in vector["headers"].items()}
    name = next(name for name in headers if "signature" in name)
    parts = filter(None, [headers.get("x-dotb-webhook-id"), headers[name.replace("signature", "timestamp")]])
    digest = hmac.digest(vector["secret"].encode(), ".".join(parts).encode() + b"." + body, "sha256")
    return vector | {"body": body, "headers": headers | {name: f"{headers[name].split('=')[0]}={digest.hex()}"}}


class ReceiverTest(unittest.TestCase):
    def test_a_signed_body_that_is_no_event_is_a_bad_request(self):
        for vector in vectors():
            self.assertEqual(post(signed(vector, vector["body"] + b" "))[0], 200)
            for body in (b'{"event', b"[]", b"null", b"{}", b"", b"\xff", b"[" * 8000):
                self.assertEqual(post(signed(vector, body))[0], 400)

    def test_a_failed_authentication_is_logged(self):
        for vector in vectors():
            with self.assertLogs() as logs:
                post(vector, secret="x" * 32)
            self.assertIn("401 authentication_failed: the signature", logs.output[0])

    def test_nothing_prints_a_secret(self):
        key = Key("hush" * 8)
        receiver = Receiver("notification", [key], lambda event: (200, event))
        self.assertNotIn("hush", f"{key} {vars(key)} {receiver} {json.dumps(key, default=vars)}")

    def test_every_vector_is_verified_and_handed_over(self):
        for vector in vectors():
            self.assertEqual(post(vector), (200, json.loads(vector["body"])))

    def test_a_tampered_or_oversized_body_is_refused(self):
        for vector in vectors():
            self.assertEqual(post(vector | {"body": vector["body"].replace(b"-42", b"-43")})[0], 401)
            self.assertEqual(post(vector | {"body": vector["body"].ljust(8193)})[0], 413)

    def test_a_missing_or_garbled_header_is_refused(self):
        for vector in vectors():
            for name in vector["headers"]:
                for value in (None, "\xff", "9" * 400):
                    self.assertEqual(post(vector | {"headers": vector["headers"] | {name: value}})[0], 401)

    def test_five_minutes_either_way_is_fresh(self):
        for vector in vectors():
            self.assertEqual([post(vector, late)[0] for late in (-301, -300, 300, 301)], [401, 200, 200, 401])

    def test_another_or_an_expired_key_is_refused(self):
        for vector in vectors():
            self.assertEqual(post(vector, secret="x" * 32)[0], 401)
            self.assertEqual([post(vector, expires_at=vector["signed_at"] + left)[0] for left in (1, 0)], [200, 401])


if __name__ == "__main__":
    unittest.main()
