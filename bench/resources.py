"""What the daemon takes when it holds 10,000 AI runs, and when it holds none."""

import resource
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from .daemon import RUNS, Daemon, Installation, ai_example, with_new_id
from .mocks import Provider, Receiver
from .rig import DATABASES, Figures, Rig
from .tls import VKEY, server_context, with_aihub

AI_RUNS = 10_000
CLIENTS = 8
IDLE_SECONDS = 20


def _post_ai_runs(daemon: Daemon) -> None:
    request = ai_example()
    for _ in range(AI_RUNS // CLIENTS):
        daemon.post(*with_new_id(request))


def ai(rig: Rig) -> Figures:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    receiver, provider = Receiver(), Provider(crowd=AI_RUNS, tls=server_context(rig))
    # One account may use seven eighths of each limit.
    limit = AI_RUNS * 6 // 5
    installation = with_aihub(rig, receiver.url, provider.url, AI_CONCURRENCY=limit, MAX_LIVE_RUNS=limit)
    with installation.serve() as daemon, ThreadPoolExecutor(CLIENTS) as threads:
        list(threads.map(_post_ai_runs, [replace(daemon, vkey=VKEY) for _ in range(CLIENTS)]))
        runs = [receiver.next()[1] for _ in range(AI_RUNS)]
        # The first connection has been idle for longer than KEEP_ALIVE.
        reader = replace(daemon)
        modes = [reader.get(f"{RUNS}/{run}")["result"]["scoring_mode"] for run in runs]
        return {"hybrid runs": modes.count("hybrid"), "peak memory, MB": daemon.peak_memory_mb()}


def idle(rig: Rig) -> Figures:
    figures = {}
    for kind in DATABASES:
        with Installation(rig, kind, Receiver().url).serve() as daemon:
            before = daemon.cpu_seconds()
            time.sleep(IDLE_SECONDS)
            figures[f"{kind} % of a core"] = 100 * (daemon.cpu_seconds() - before) / IDLE_SECONDS
            figures[f"{kind} peak memory, MB"] = daemon.peak_memory_mb()
    return figures
