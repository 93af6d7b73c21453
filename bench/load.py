"""Full load: wrk posts runs, and nginx counts their webhooks."""

import http.client
import random
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from .daemon import RUNS, Daemon, compact, example
from .rig import ROOT, Rig, free_port, server, sh, wait_until

CLIENTS = 64


class Load:
    def __init__(self, rig: Rig, port: int) -> None:
        self.receiver = f"http://127.0.0.1:{port}/hook"
        self.port, self.polls = port, 0
        self.body = rig.folder / "body.json"
        self.body.write_text(compact(example()))

    def delivered(self) -> int:
        self.polls += 1
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", "/status")
            return int(connection.getresponse().read().split()[9]) - self.polls

    def apply(self, daemon: Daemon, seconds: int) -> tuple[int, float]:
        """Returns the number of runs, and their rate from the first POST to the last webhook."""
        before, start = self.delivered(), time.monotonic()
        wrk = ["wrk", "-t1", f"-c{CLIENTS}", f"-d{seconds}s", "--timeout", "20s", "-s", ROOT / "bench/runs.lua"]
        printed = sh(*wrk, f"http://127.0.0.1:{daemon.port}{RUNS}", "--", self.body, daemon.key, random.getrandbits(31))
        accepted = int(printed.splitlines()[-1])
        wait_until("every run is delivered", lambda: self.delivered() - before >= accepted)
        return accepted, accepted / (time.monotonic() - start)

    def rate(self, daemon: Daemon, seconds: int) -> float:
        self.apply(daemon, 1)
        time.sleep(0.5)
        return self.apply(daemon, seconds)[1]


@contextmanager
def full_load(rig: Rig) -> Iterator[Load]:
    port, settings = free_port(), rig.folder / "nginx.conf"
    settings.write_text(
        f"daemon off; master_process off; pid {rig.folder}/nginx.pid; events {{ worker_connections 4096; }}"
        f"http {{ access_log off; server {{ listen 127.0.0.1:{port}; keepalive_requests 10000000;"
        "location /hook { return 202; } location /status { stub_status; } } }"
    )
    with server(["nginx", "-e", "stderr", "-c", settings], port, rig.folder / "nginx.log"):
        yield Load(rig, port)
