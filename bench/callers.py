"""Accounts that post AI runs at a given rate, or as fast as they may, and what became of each run."""

import asyncio
import json
import random
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from .daemon import RUNS, Daemon, ai_example, with_new_id
from .mocks import Receiver

QUIET_ACCOUNTS = 200
REQUEST = ai_example()


@dataclass(frozen=True)
class Post:
    """`at` is in seconds since the callers began. A refused post has no `run_id`."""

    at: float
    run_id: str | None
    retry_after: int


@dataclass
class Callers:
    daemon: Daemon
    receiver: Receiver
    start: float = field(default_factory=time.perf_counter)
    delivered: dict[str, float] = field(default_factory=dict)

    def now(self) -> float:
        return time.perf_counter() - self.start

    async def post(self, account: str) -> Post:
        # Each run is about another lead, so that no answer can be reused.
        profile = {**REQUEST["snapshot"]["lead_profile"], "visit": random.getrandbits(48)}
        snapshot = {**REQUEST["snapshot"], "lead_profile": profile}
        request_id, body = with_new_id({**REQUEST, "account_id": account, "snapshot": snapshot})
        head = (
            f"POST {RUNS} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {self.daemon.key}\r\nConnection: close\r\n"
            f"Idempotency-Key: {request_id}\r\nContent-Length: {len(body)}\r\n\r\n"
        )
        at = self.now()
        reader, writer = await asyncio.open_connection("127.0.0.1", self.daemon.port)
        writer.write(head.encode() + body)
        headers, _, reply = (await reader.read()).decode().partition("\r\n\r\n")
        writer.close()
        if headers.startswith("HTTP/1.1 503"):
            return Post(at, None, int(re.findall(r"retry-after: (\d+)", headers)[0]))
        return Post(at, json.loads(reply)["run_id"], 0)

    async def quiet(self, rate: float, seconds: float) -> list[Post]:
        """Posts at random times for random accounts, the same each time. A refused run is not posted again."""
        chance, posts, due = random.Random(1), [], 0.0
        while (due := due + chance.expovariate(rate)) < seconds:
            await asyncio.sleep(due - self.now())
            posts.append(asyncio.create_task(self.post(f"quiet-{chance.randrange(QUIET_ACCOUNTS)}")))
        return await asyncio.gather(*posts)

    async def rescore(self, account: str, *, runs: int = 10**9, seconds: float = float("inf")) -> list[str]:
        """Posts over 20 connections, obeying Retry-After, until either limit. Returns the accepted runs."""

        async def worker(share: int) -> list[str]:
            accepted: list[str] = []
            while len(accepted) < share and self.now() < seconds:
                post = await self.post(account)
                accepted += [post.run_id] if post.run_id else []
                await asyncio.sleep(post.retry_after)
            return accepted

        return [run for accepted in await asyncio.gather(*(worker(runs // 20) for _ in range(20))) for run in accepted]

    def delivery_times(self, runs: Iterable[str]) -> list[float]:
        """Waits for each run's webhook, and returns when it came."""
        times = []
        for run in runs:
            while run not in self.delivered:
                at, delivered_run = self.receiver.next()
                self.delivered[delivered_run] = at - self.start
            times.append(self.delivered[run])
        return times

    def is_hybrid(self, run: str) -> bool:
        self.delivery_times([run])
        # The daemon closes a connection that was idle while the runs were posted.
        self.daemon.connection.close()
        return bool(self.daemon.get(f"{RUNS}/{run}")["result"]["scoring_mode"] == "hybrid")
