"""Quiet accounts beside floods, a hung provider, and a provider's rate limit. All at default settings."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from .callers import Callers, Post
from .daemon import Installation
from .mocks import Receiver, Reply, answer_in_two_seconds, serve
from .rig import DATABASES, Figures, Rig

# A run takes 4 s, so the floods' runs end in waves. Their rate is counted over whole waves, after the first.
FLOOD_COUNTED_FROM, TENANTS_SECONDS = 6, 30
HANGS_AT, RETURNS_AT, AI_TIMEOUT = 6, 46, 60
RESCORED_RUNS, CALLS_PER_MINUTE = 1000, 500


@contextmanager
def _callers(rig: Rig, kind: str, provider: Callable[[bytes], Awaitable[Reply]], *options: str) -> Iterator[Callers]:
    receiver = Receiver(seconds=0.1)
    installation = Installation(rig, kind, receiver.url)
    installation.activate_ai(serve(provider), *options)
    with installation.serve() as daemon:
        yield Callers(daemon, receiver)


class Tenants(NamedTuple):
    quiet_refused: int
    quiet_waits_ms: list[float]
    flood_rate: float


def _tenants(rig: Rig, kind: str, *, quiet: bool, floods: int) -> Tenants:
    async def load(callers: Callers) -> tuple[list[Post], list[list[str]]]:
        flooding = asyncio.gather(*(callers.rescore(f"flood-{n}", seconds=TENANTS_SECONDS) for n in range(floods)))
        return await callers.quiet(5, TENANTS_SECONDS if quiet else 0), await flooding

    with _callers(rig, kind, answer_in_two_seconds) as callers:
        posts, flood_runs = asyncio.run(load(callers))
        posted_at = {post.run_id: post.at for post in posts if post.run_id}
        waits = [
            1000 * (end - at) for end, at in zip(callers.delivery_times(posted_at), posted_at.values(), strict=True)
        ]
        if not all(map(callers.is_hybrid, posted_at)):
            raise RuntimeError("a quiet run was degraded")
        ends = callers.delivery_times(run for runs in flood_runs for run in runs)
    counted = sum(FLOOD_COUNTED_FROM <= end < TENANTS_SECONDS for end in ends)
    return Tenants(len(posts) - len(posted_at), waits, counted / (TENANTS_SECONDS - FLOOD_COUNTED_FROM))


def tenants(rig: Rig) -> Figures:
    """200 quiet accounts send 5 runs a second in all, and three accounts of the same app flood without the header."""
    figures: Figures = {}
    for kind in DATABASES:
        quiet = _tenants(rig, kind, quiet=True, floods=0)
        flood = _tenants(rig, kind, quiet=False, floods=3)
        both = _tenants(rig, kind, quiet=True, floods=3)
        figures[f"{kind} quiet runs beside the flood"] = len(both.quiet_waits_ms) + both.quiet_refused
        figures[f"{kind} quiet runs refused"] = both.quiet_refused
        for name, load in (("alone", quiet), ("beside the flood", both)):
            p99 = statistics.quantiles(load.quiet_waits_ms, n=100, method="inclusive")[-1]
            figures[f"{kind} quiet POST to webhook {name}, p99 ms"] = p99
        figures[f"{kind} flood alone, runs/s"] = flood.flood_rate
        figures[f"{kind} flood beside quiet runs, % of that"] = 100 * both.flood_rate / flood.flood_rate
    return figures


def outage(rig: Rig) -> Figures:
    """30 runs a second over 200 accounts. For 40 s the provider takes calls and never answers them."""

    async def provider(request: bytes) -> Reply:
        if HANGS_AT <= callers.now() < RETURNS_AT:
            await asyncio.sleep(10 * AI_TIMEOUT)
        return await answer_in_two_seconds(request)

    with _callers(rig, "postgres", provider) as callers:
        posts = asyncio.run(callers.quiet(30, RETURNS_AT + AI_TIMEOUT + 5))
        hybrid = {post for post in posts if post.run_id and callers.is_hybrid(post.run_id)}
        first_hybrid = min(callers.delivered[post.run_id] for post in hybrid if post.run_id and post.at > RETURNS_AT)
    during = [post for post in posts if HANGS_AT <= post.at < RETURNS_AT]
    return {
        "refused during the outage, %": 100 * sum(post.run_id is None for post in during) / len(during),
        "refused in all, %": 100 * sum(post.run_id is None for post in posts) / len(posts),
        "from the return to the first new hybrid webhook, s": first_hybrid - RETURNS_AT,
        "from the return to the last POST that is not hybrid, s": max(p.at for p in set(posts) - hybrid) - RETURNS_AT,
    }


def _rescore_against_a_limit(rig: Rig, name: str, *options: str) -> Figures:
    tokens, counted_at = float(CALLS_PER_MINUTE), time.monotonic()

    async def provider(request: bytes) -> Reply:
        nonlocal tokens, counted_at
        now = time.monotonic()
        tokens, counted_at = min(CALLS_PER_MINUTE, tokens + (now - counted_at) * CALLS_PER_MINUTE / 60), now
        if tokens < 1:
            return Reply(429)
        tokens -= 1
        return await answer_in_two_seconds(request)

    with _callers(rig, "postgres", provider, *options) as callers:
        runs = asyncio.run(callers.rescore("rescore", runs=RESCORED_RUNS))
        seconds = max(callers.delivery_times(runs))
        degraded = sum(not callers.is_hybrid(run) for run in runs)
    return {f"{name}, degraded %": 100 * degraded / len(runs), f"{name}, seconds": seconds}


def rate_limit(rig: Rig) -> Figures:
    """One account posts 1,000 runs to a provider with a bucket of 500 calls a minute. Both cases run side by side."""
    with ThreadPoolExecutor() as threads:
        unknown = threads.submit(_rescore_against_a_limit, rig, "limit unknown")
        stated = _rescore_against_a_limit(rig, "limit stated", "--calls-per-minute", str(CALLS_PER_MINUTE))
        return unknown.result() | stated
