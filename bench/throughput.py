"""Runs a second from POST to webhook: beside the database alone, and with a million runs stored."""

import statistics
import time
from collections import defaultdict

from . import baselines
from .daemon import RUNS, Installation
from .load import Load, full_load
from .rig import DATABASES, Figures, Rig
from .storage import size

ROUNDS = 3
MILLION = 1_000_000


def throughput(rig: Rig) -> Figures:
    """The subjects take turns, since the machine's speed drifts."""
    samples: defaultdict[str, list[float]] = defaultdict(list)
    with full_load(rig) as load:
        for _round in range(ROUNDS):
            for kind in DATABASES:
                with Installation(rig, kind, load.receiver).serve() as daemon:
                    samples[f"{kind} runs/s"].append(load.rate(daemon, rig.seconds))
                    samples[f"{kind} peak memory, MB"].append(daemon.peak_memory_mb())
                    cpu = daemon.cpu_seconds()
                    runs, _ = load.apply(daemon, 2)
                    samples[f"{kind} daemon CPU per run, µs"].append(1e6 * (daemon.cpu_seconds() - cpu) / runs)
            samples["pgbench runs/s"].append(baselines.pgbench_rate(rig))
            samples["COPY runs/s"].append(baselines.copy_rate(rig))
    return {name: statistics.median(values) for name, values in samples.items()}


def million(rig: Rig) -> Figures:
    with full_load(rig) as load:
        return {f"{kind} {name}": value for kind in DATABASES for name, value in _million(rig, load, kind).items()}


def _million(rig: Rig, load: Load, kind: str) -> Figures:
    full, stored, start = Installation(rig, kind, load.receiver), 0, time.monotonic()
    with full.serve() as daemon:
        while stored < MILLION:
            stored += load.apply(daemon, 10)[0]
    figures = {
        "runs/s while filling": stored / (time.monotonic() - start),
        "bytes per run": size(str(full.settings["DATABASE_URL"])) / stored,
    }

    rates: dict[str, list[float]] = {"full": [], "empty": []}
    for _ in range(ROUNDS):
        for name, installation in (("empty", Installation(rig, kind, load.receiver)), ("full", full)):
            with installation.serve() as daemon:
                rates[name].append(load.rate(daemon, rig.seconds))
    figures |= {f"runs/s, {name}": statistics.median(values) for name, values in rates.items()}

    start = time.monotonic()
    with full.serve() as daemon:
        figures["start to ready, ms"] = 1000 * (time.monotonic() - start)
        first = daemon.get(f"{RUNS}?limit=1")
        filters = ["status=pending", "status=failed", "degraded=true", "subject_ref=none", "account_id=none"]
        for query in [*filters, f"request_id={first['runs'][0]['request_id']}", f"cursor={first['next_cursor']}"]:
            start = time.monotonic()
            daemon.get(f"{RUNS}?{query}")
            figures[f"list {query[:16]}, ms"] = 1000 * (time.monotonic() - start)
    return figures
