"""One client's wait from POST to webhook, for an ordinary request and for the heaviest that is legal."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime

from . import baselines
from .daemon import RUNS, Daemon, Installation, Json, example, with_new_id
from .mocks import Receiver
from .rig import DATABASES, Figures, Rig


def latency(rig: Rig) -> Figures:
    figures, receiver = {}, Receiver()
    for kind in DATABASES:
        with Installation(rig, kind, receiver.url).serve() as daemon:
            times = []
            for request in [with_new_id(example()) for _ in range(1000)]:
                start = time.perf_counter()
                daemon.post(*request)
                times.append(1000 * (receiver.next()[0] - start))
                # Lets the delivery be written, so that each run meets an idle daemon.
                time.sleep(0.003)
        figures[f"{kind} POST to webhook, median ms"] = statistics.median(times)
        figures[f"{kind} POST to webhook, p99 ms"] = statistics.quantiles(times, n=100)[-1]
        figures[f"{kind} three commits alone, ms"] = baselines.three_commits_ms(rig, kind)
    return figures


def _heaviest_request() -> Json:
    """1,000 conditions search 100 KB of Vietnamese for 5,000 phrases, of which none is there."""
    request = example()
    request["snapshot"]["conversations"] = []
    request["snapshot"]["lead_profile"]["notes"] = "Khách hỏi học phí khoá IELTS buổi tối. " * 1950

    def condition(number: int) -> Json:
        phrases = [f"học phí khóa {number} {each}" for each in range(5)]
        return {
            "field": "lead_profile.notes",
            "operator": "contains",
            "value": phrases,
            "ignore_accents": number % 2 == 0,
        }

    rules = [{"id": rule, "points": 1, "any": [condition(5 * rule + each) for each in range(5)]} for rule in range(200)]
    request["scoring_config"]["rules"] = rules
    return request


def _score_ms(daemon: Daemon, request: Json) -> float:
    """From just before the POST to the end of scoring, as the run records it. Both read this machine's clock."""
    prepared, start = with_new_id(request), time.time()
    run_id = daemon.post(*prepared)
    while not (finished_at := daemon.get(f"{RUNS}/{run_id}")["finished_at"]):
        time.sleep(0.005)
    return 1000 * (datetime.fromisoformat(finished_at).timestamp() - start)


def heavy(rig: Rig) -> Figures:
    heaviest, ordinary, beside = _heaviest_request(), example(), []
    with Installation(rig, "postgres", Receiver().url).serve() as daemon, ThreadPoolExecutor() as threads:
        alone = [_score_ms(daemon, heaviest) for _ in range(50)]
        other_client = replace(daemon)
        heavy_load = threads.submit(lambda: [_score_ms(other_client, heaviest) for _ in range(100)])
        while not heavy_load.done():
            beside.append(_score_ms(daemon, ordinary))
        heavy_load.result()
    return {
        "heaviest request, POST to scored, median ms": statistics.median(alone),
        "ordinary request beside a stream of those, median ms": statistics.median(beside),
        "ordinary request beside a stream of those, p99 ms": statistics.quantiles(beside, n=100)[-1],
    }
