"""A WSGI app that verifies leadscore's webhooks and hands each event to a function. Needs Python 3.11."""

import hmac
import json
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from http import HTTPStatus
from typing import Any, Literal
from wsgiref.types import StartResponse, WSGIEnvironment

MAX_BODY_BYTES = 8192
TOLERANCE_SECONDS = 300
MIN_SECRET_CHARS = 32

Json = dict[str, Any]


@dataclass(frozen=True)
class Key:
    """A signing secret. Only terminal events need its id. The previous key ends at a Unix time."""

    secret: str = field(repr=False)
    id: str | None = None
    expires_at: float = math.inf

    def __post_init__(self) -> None:
        if len(self.secret) < MIN_SECRET_CHARS:
            raise ValueError(f"a signing secret has at least {MIN_SECRET_CHARS} characters")


@dataclass(frozen=True)
class Receiver:
    """`handle` gets a verified event, possibly a repeat. It stores it, then gives a status and JSON."""

    protocol: Literal["notification", "terminal-event"]
    keys: Sequence[Key]
    handle: Callable[[Json], tuple[int, Json]]
    clock: Callable[[], float] = time.time

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        status, reply = self._answer(environ)
        start_response(f"{status} {HTTPStatus(status).phrase}", [("Content-Type", "application/json")])
        return [json.dumps(reply).encode()]

    def _answer(self, environ: WSGIEnvironment) -> tuple[int, Json]:
        read = self._notification if self.protocol == "notification" else self._terminal_event
        try:
            length = int(environ.get("CONTENT_LENGTH") or 0)
            if not 0 <= length <= MAX_BODY_BYTES:
                return 413, {"error_code": "payload_too_large", "detail": "Webhook body is too large"}
            event = read(environ, environ["wsgi.input"].read(length))
        except (KeyError, ValueError):
            return 401, {"error_code": "authentication_failed", "detail": "Webhook could not be authenticated"}
        return self.handle(event)

    def _notification(self, environ: WSGIEnvironment, body: bytes) -> Json:
        timestamp = environ["HTTP_X_WEBHOOK_TIMESTAMP"]
        self._check_fresh(int(datetime.fromisoformat(timestamp).timestamp()))
        signed = f"{timestamp}.".encode() + body
        self._check_signed(self.keys, environ["HTTP_X_WEBHOOK_SIGNATURE"], "sha256=", signed)
        event: Json = json.loads(body)
        return event

    def _terminal_event(self, environ: WSGIEnvironment, body: bytes) -> Json:
        event_id, key_id, timestamp, signature = (
            environ[f"HTTP_X_DOTB_WEBHOOK_{name}"] for name in ("ID", "KEY_ID", "TIMESTAMP", "SIGNATURE")
        )
        self._check_fresh(int(timestamp))
        keys = [key for key in self.keys if key.id == key_id]
        self._check_signed(keys, signature, "v1=", f"{event_id}.{timestamp}.".encode() + body)
        event: Json = json.loads(body)
        if event["event_id"] != event_id:
            raise ValueError("the body is another event")
        return event

    def _check_fresh(self, unix_seconds: int) -> None:
        if abs(int(self.clock()) - unix_seconds) > TOLERANCE_SECONDS:
            raise ValueError("the timestamp is not fresh")

    def _check_signed(self, keys: Sequence[Key], signature: str, prefix: str, signed: bytes) -> None:
        for key in keys:
            expected = prefix + hmac.digest(key.secret.encode(), signed, "sha256").hex()
            if self.clock() < key.expires_at and hmac.compare_digest(expected.encode(), signature.encode()):
                return
        raise ValueError("the signature does not match")
