"""A WSGI app that verifies leadscore's webhooks and hands each event to a function. Needs Python 3.11."""

import hmac
import json
import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from http import HTTPStatus
from typing import Any, Literal
from wsgiref.types import StartResponse, WSGIEnvironment

MAX_BODY_BYTES = 8192
TOLERANCE_SECONDS = 300
MIN_SECRET_CHARS = 32
REQUIRED_FIELDS = {
    "notification": ("event_id", "app_id", "account_id", "request_id", "run_id", "status"),
    "terminal-event": ("event_id", "tenant_id", "request_id", "run_id", "subject_ref", "status"),
}
ERROR_REPLIES = {
    400: {"error_code": "invalid_event", "detail": "Webhook body is not a valid event"},
    401: {"error_code": "authentication_failed", "detail": "Webhook could not be authenticated"},
    413: {"error_code": "payload_too_large", "detail": "Webhook body is too large"},
}

Json = dict[str, Any]
logger = logging.getLogger(__name__)


class Key:
    """A signing secret. Only terminal events need its id. The previous key ends at a Unix time."""

    def __init__(self, secret: str, id: str | None = None, expires_at: float = math.inf) -> None:
        if len(secret) < MIN_SECRET_CHARS:
            raise ValueError(f"a signing secret has at least {MIN_SECRET_CHARS} characters")
        # The secret lives in a closure, because `vars` and JSON encoders print attributes.
        self.sign: Callable[[bytes], str] = lambda text: hmac.digest(secret.encode(), text, "sha256").hex()
        self.id = id
        self.expires_at = expires_at


class Rejected(Exception):
    """A webhook that is refused. The reason is for our own log, and quotes nothing that was sent."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Receiver:
    """`handle` gets a verified event, possibly a repeat. It stores it, then returns a status and JSON."""

    protocol: Literal["notification", "terminal-event"]
    keys: Sequence[Key]
    handle: Callable[[Json], tuple[int, Json]]
    clock: Callable[[], float] = time.time

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        status, reply = self._answer(environ)
        start_response(f"{status} {HTTPStatus(status).phrase}", [("Content-Type", "application/json")])
        return [json.dumps(reply).encode()]

    def _answer(self, environ: WSGIEnvironment) -> tuple[int, Json]:
        try:
            event = self._verify(environ)
        except Rejected as rejected:
            reply = ERROR_REPLIES[rejected.status]
            logger.warning("leadscore webhook refused with %s %s: %s", rejected.status, reply["error_code"], rejected)
            return rejected.status, reply
        return self.handle(event)

    def _verify(self, environ: WSGIEnvironment) -> Json:
        read = self._notification if self.protocol == "notification" else self._terminal_event
        try:
            length = int(environ.get("CONTENT_LENGTH") or 0)
            if not 0 <= length <= MAX_BODY_BYTES:
                raise Rejected(413, "the body is too large")
            return read(environ, environ["wsgi.input"].read(length))
        except (KeyError, ValueError):
            raise Rejected(401, "a header is missing or unreadable") from None

    def _notification(self, environ: WSGIEnvironment, body: bytes) -> Json:
        timestamp = environ["HTTP_X_WEBHOOK_TIMESTAMP"]
        self._check_fresh(int(datetime.fromisoformat(timestamp).timestamp()))
        signed = f"{timestamp}.".encode() + body
        self._check_signed(self.keys, environ["HTTP_X_WEBHOOK_SIGNATURE"], "sha256=", signed)
        return self._parse(body)

    def _terminal_event(self, environ: WSGIEnvironment, body: bytes) -> Json:
        event_id, key_id, timestamp, signature = (
            environ[f"HTTP_X_DOTB_WEBHOOK_{name}"] for name in ("ID", "KEY_ID", "TIMESTAMP", "SIGNATURE")
        )
        self._check_fresh(int(timestamp))
        keys = [key for key in self.keys if key.id == key_id]
        self._check_signed(keys, signature, "v1=", f"{event_id}.{timestamp}.".encode() + body)
        event = self._parse(body)
        if event["event_id"] != event_id:
            raise Rejected(400, "the event_id is not the header's")
        return event

    def _check_fresh(self, unix_seconds: int) -> None:
        if abs(int(self.clock()) - unix_seconds) > TOLERANCE_SECONDS:
            raise Rejected(401, "the timestamp is more than 5 minutes off")

    def _check_signed(self, keys: Sequence[Key], signature: str, prefix: str, signed: bytes) -> None:
        for key in keys:
            expected = prefix + key.sign(signed)
            if self.clock() < key.expires_at and hmac.compare_digest(expected.encode(), signature.encode()):
                return
        raise Rejected(401, "the signature matches no current key")

    def _parse(self, body: bytes) -> Json:
        try:
            event = json.loads(body)
        except (ValueError, RecursionError):
            raise Rejected(400, "the body is not JSON") from None
        if isinstance(event, dict) and all(isinstance(event.get(name), str) for name in REQUIRED_FIELDS[self.protocol]):
            return event
        raise Rejected(400, "the body is not an event")
