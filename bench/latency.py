"""One client's wait from POST to webhook, for an ordinary request and for the heaviest that is legal."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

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


def _heaviest_request(operator: str) -> Json:
    """1,000 conditions search 100 KB of Vietnamese for 5,000 phrases, of which none is there."""
    request = example()
    request["snapshot"]["conversations"] = []
    request["snapshot"]["lead_profile"]["notes"] = "Khách hỏi học phí khoá IELTS buổi tối. " * 1950

    def phrase(number: int) -> str:
        """Its words are all in the text, since `mentions` would otherwise rule it out with one look-up."""
        words = ["khách", "hỏi", "học", "phí", "khoá", "IELTS", "buổi", "tối"]
        return " ".join(["học phí khóa", *(words[number >> shift & 7] for shift in (0, 3, 6, 9, 12)), "học"])

    def condition(number: int) -> Json:
        phrases = [phrase(5 * number + each) for each in range(5)]
        return {
            "field": "lead_profile.notes",
            "operator": operator,
            "value": phrases,
            "ignore_accents": number % 2 == 0,
        }

    rules = [{"id": rule, "points": 1, "any": [condition(5 * rule + each) for each in range(5)]} for rule in range(200)]
    request["scoring_config"]["rules"] = rules
    return request


class Scored(NamedTuple):
    """Milliseconds until the end of scoring, as the run records it. All times are this machine's."""

    since_post: float
    since_admission: float


def _score(daemon: Daemon, request: Json) -> Scored:
    prepared, start = with_new_id(request), time.time()
    run_id = daemon.post(*prepared)
    while not (run := daemon.get(f"{RUNS}/{run_id}"))["finished_at"]:
        time.sleep(0.005)
    created, finished = (datetime.fromisoformat(run[field]).timestamp() for field in ("created_at", "finished_at"))
    return Scored(1000 * (finished - start), 1000 * (finished - created))


def heavy(rig: Rig) -> Figures:
    heaviest, ordinary, beside = _heaviest_request("mentions"), example(), []
    with Installation(rig, "postgres", Receiver().url).serve() as daemon, ThreadPoolExecutor() as threads:
        alone = [_score(daemon, heaviest) for _ in range(50)]
        contains = _heaviest_request("contains")
        with_contains = [_score(daemon, contains).since_admission for _ in range(50)]
        other_client = replace(daemon)
        heavy_load = threads.submit(lambda: [_score(other_client, heaviest) for _ in range(100)])
        while not heavy_load.done():
            beside.append(_score(daemon, ordinary).since_post)
        heavy_load.result()
    return {
        "heaviest request, POST to scored, median ms": statistics.median(run.since_post for run in alone),
        "heaviest request, admitted to scored, median ms": statistics.median(run.since_admission for run in alone),
        "heaviest request with contains, admitted to scored, median ms": statistics.median(with_contains),
        "ordinary request beside a stream of those, median ms": statistics.median(beside),
        "ordinary request beside a stream of those, p99 ms": statistics.quantiles(beside, n=100)[-1],
    }
