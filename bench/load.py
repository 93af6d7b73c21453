"""Full load: wrk posts runs, and nginx counts their webhooks. Another nginx is a provider that answers at once."""

import http.client
import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

from .daemon import RUNS, Daemon, Json, compact, example
from .mocks import ANSWER
from .rig import ROOT, Rig, free_port, server, sh, wait_until
from .tls import certificate

CLIENTS = 64
# nginx counts our own requests for its count too.
_POLLS: Counter[int] = Counter()


@dataclass(frozen=True)
class Load:
    rig: Rig
    port: int
    provider: str
    body: str = compact(example())
    # With "get", each accepted run is also read once.
    mode: str = "post"
    vkey: str = ""

    @property
    def receiver(self) -> str:
        return f"http://127.0.0.1:{self.port}/hook"

    def of(self, request: Json, *, mode: str = "post", vkey: str = "") -> "Load":
        return replace(self, body=compact(request), mode=mode, vkey=vkey)

    def delivered(self) -> int:
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", "/status")
            _POLLS[self.port] += 1
            return int(connection.getresponse().read().split()[9]) - _POLLS[self.port]

    def apply(self, daemon: Daemon, seconds: int) -> tuple[int, float]:
        """Returns the number of runs, and their rate from the first POST to the last webhook."""
        body = self.rig.folder / "body.json"
        body.write_text(self.body)
        before, start = self.delivered(), time.monotonic()
        wrk = ["wrk", "-t1", f"-c{CLIENTS}", f"-d{seconds}s", "--timeout", "20s", "-s", ROOT / "bench/runs.lua"]
        arguments = [body, daemon.key, random.getrandbits(31), self.mode, self.vkey]
        printed = sh(*wrk, f"http://127.0.0.1:{daemon.port}{RUNS}", "--", *arguments)
        accepted = int(printed.splitlines()[-1])
        wait_until("every run is delivered", lambda: self.delivered() - before >= accepted)
        return accepted, accepted / (time.monotonic() - start)

    def rate(self, daemon: Daemon, seconds: int) -> float:
        self.apply(daemon, 1)
        time.sleep(0.5)
        return self.apply(daemon, seconds)[1]


@contextmanager
def _nginx(rig: Rig, listen: str, locations: str) -> Iterator[int]:
    port = free_port()
    settings = rig.folder / f"nginx-{port}.conf"
    settings.write_text(
        f"daemon off; master_process off; pid {settings}.pid; events {{ worker_connections 4096; }}"
        f"http {{ access_log off; server {{ listen 127.0.0.1:{port} {listen}; keepalive_requests 10000000;"
        f"client_body_buffer_size 64k; {locations} }} }}"
    )
    with server(["nginx", "-e", "stderr", "-c", settings], port, settings.with_suffix(".log")):
        yield port


@contextmanager
def full_load(rig: Rig, tls: str = "1.2") -> Iterator[Load]:
    pem = certificate(rig)
    answers = f"ssl_certificate {pem}; ssl_certificate_key {pem}; location / {{ return 200 {compact(ANSWER)}; }}"
    with (
        _nginx(rig, "", "location /hook { return 202; } location /status { stub_status; }") as receiver,
        _nginx(rig, "ssl", f"ssl_protocols TLSv{tls}; {answers}") as provider,
    ):
        yield Load(rig, receiver, f"https://127.0.0.1:{provider}")
