"""A leadscore installation with one app, and a running daemon of it."""

import http.client
import json
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .rig import ROOT, Rig, free_port, server, sh, wait_until

RUNS = "/v1/lead-scoring/runs"

Json = dict[str, Any]


def example() -> Json:
    request: Json = json.loads((ROOT / "examples/request.json").read_text())
    return request


def ai_example() -> Json:
    request = example()
    request["scoring_config"] |= {"rule_weight": 0.5, "ai_weight": 0.5}
    return request


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@dataclass(frozen=True)
class Daemon:
    pid: int
    port: int
    key: str
    vkey: str = ""

    @cached_property
    def connection(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port)

    def call(self, path: str, body: bytes | None = None, request_id: str = "") -> tuple[int, Json]:
        headers = {"Authorization": f"Bearer {self.key}", "Idempotency-Key": request_id}
        if self.vkey and body:
            headers["X-Tenant-VKey"] = self.vkey
        self.connection.request("POST" if body else "GET", path, body, headers)
        reply = self.connection.getresponse()
        return reply.status, json.loads(reply.read())

    def get(self, path: str) -> Json:
        status, reply = self.call(path)
        if status != 200:
            raise RuntimeError(f"GET {path}: {reply}")
        return reply

    def post(self, request_id: str, body: bytes) -> str:
        """Returns the run's id."""
        status, reply = self.call(RUNS, body, request_id)
        if status != 202:
            raise RuntimeError(f"the run was not admitted: {reply}")
        return str(reply["run_id"])

    def memory_mb(self, figure: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(rf"{figure}:\s+(\d+)", status)[0]) / 1024

    def peak_memory_mb(self) -> float:
        return self.memory_mb("VmHWM")

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def with_new_id(request: Json) -> tuple[str, bytes]:
    request_id = str(uuid.uuid4())
    return request_id, compact({**request, "request_id": request_id}).encode()


class Installation:
    def __init__(self, rig: Rig, kind: str, receiver: str, **settings: object) -> None:
        self.rig = rig
        self.variables: dict[str, str] = {}
        self.settings = {"DATABASE_URL": rig.database(kind), "ENVIRONMENT": "development", **settings}
        self.command("migrate")
        self.webhooks: Json = {}
        self.app_id, self.key = self.add_app("bench", receiver)

    def add_app(self, name: str, receiver: str) -> tuple[str, str]:
        """Returns the app's id and key."""
        app = self.command("create-app", "--name", name)
        self.webhooks[app["app_id"]] = {"url": receiver, "signing_secret": "s" * 32}
        self.settings["APP_WEBHOOKS"] = compact(self.webhooks)
        return app["app_id"], app["app_key"]

    def environment(self) -> dict[str, str]:
        return self.variables | {f"AI_PLATFORM_{name}": str(value) for name, value in self.settings.items()}

    def command(self, *arguments: str) -> Json:
        printed: Json = json.loads(sh(self.rig.binary, "--json", *arguments, env=self.environment()))
        return printed

    def activate_ai(self, url: str, *options: str) -> None:
        profile = ["--provider", "openai-compatible", "--model", "mock", "--url", url, *options]
        self.command("create-ai-profile", *profile, "--activate")

    @contextmanager
    def serve(self) -> Iterator[Daemon]:
        port = free_port()
        environment = {**self.environment(), "AI_PLATFORM_LISTEN": f"127.0.0.1:{port}"}
        with server([self.rig.binary, "serve"], port, self.rig.folder / f"{port}.log", environment) as pid:
            daemon = Daemon(pid, port, self.key)
            wait_until("the daemon is ready", lambda: daemon.call("/readyz")[0] == 200)
            yield daemon
