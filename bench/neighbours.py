"""A quiet tenant's POSTs beside a flood on each route, and the daemon's memory under that flood."""

import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace

from .daemon import RUNS, Daemon, Installation, Json, ai_example, compact, example, with_new_id
from .load import Load, full_load
from .mocks import answer_in_two_seconds, serve
from .rig import DATABASES, ROOT, Figures, Rig, sh

API = "/v1/lead-scoring"
PAUSE_BETWEEN_POSTS = 0.05
LISTED_RUNS = 1000
SECONDS_TO_FREE_MEMORY = 20


def _of_40_kb() -> Json:
    request = example()
    request["snapshot"]["lead_profile"]["notes"] = "n" * 36_000
    return request


def _with_200_groups() -> Json:
    request = example()
    request["scoring_config"]["groups"] = [{"id": f"{number:0>255}", "max_points": 10} for number in range(200)]
    return request


def _with_largest_rules(request: Json, value_length: int) -> Json:
    """200 rules of 5 conditions, each of which lists 5 values."""

    def condition(number: int) -> Json:
        values = [f"{5 * number + each:x>{value_length}}" for each in range(5)]
        return {"field": "lead_profile.city", "operator": "in", "value": values}

    rules = [{"id": rule, "points": 1, "any": [condition(5 * rule + each) for each in range(5)]} for rule in range(200)]
    request["scoring_config"]["rules"] = rules
    return request


@dataclass(frozen=True)
class Neighbours:
    rig: Rig
    kind: str
    loud: Daemon
    other_app: Daemon

    def beside(self, name: str, callers: int, path: str, body: Json | None = None) -> Figures:
        """Floods one route from the loud app, while another app and another account of the loud one post 40 KB."""
        arguments: list[object] = [self.loud.key]
        if body:
            arguments.append(body_file := self.rig.folder / "flood.json")
            body_file.write_text(compact(body))
        wrk = ["wrk", "-t1", f"-c{callers}", f"-d{self.rig.seconds}s", "--timeout", "20s"]
        url = f"http://127.0.0.1:{self.loud.port}{API}/{path}"
        with ThreadPoolExecutor() as threads:
            flood = threads.submit(sh, *wrk, "-s", ROOT / "bench/flood.lua", url, "--", *arguments)
            figures = self.quiet_posts(name, self.rig.seconds)
        return figures | {
            f"{self.kind} {name}: calls served a second": int(flood.result().splitlines()[-1]) / self.rig.seconds,
            f"{self.kind} {name}: peak memory, MB": self.loud.peak_memory_mb(),
        }

    def quiet_posts(self, name: str, seconds: float) -> Figures:
        # Each gets a new connection, since the daemon closes one that has been idle.
        tenants = {"other app": replace(self.other_app), "same app": replace(self.loud)}
        request, end = {**_of_40_kb(), "account_id": "quiet"}, time.monotonic() + seconds
        times: defaultdict[str, list[float]] = defaultdict(list)
        refused = 0
        while time.monotonic() < end:
            for tenant, daemon in tenants.items():
                (request_id, body), start = with_new_id(request), time.perf_counter()
                refused += daemon.call(RUNS, body, request_id)[0] != 202
                times[tenant].append(1000 * (time.perf_counter() - start))
            time.sleep(PAUSE_BETWEEN_POSTS)
        figures: Figures = {f"{self.kind} {name}: quiet POSTs refused": refused}
        for tenant, samples in times.items():
            figures[f"{self.kind} {name}: {tenant}, median ms"] = statistics.median(samples)
            figures[f"{self.kind} {name}: {tenant}, slowest ms"] = max(samples)
        return figures


@contextmanager
def _neighbours(rig: Rig, kind: str, load: Load, **settings: object) -> Iterator[Neighbours]:
    installation = Installation(rig, kind, load.receiver, **settings)
    installation.command("set-app-permission", installation.app_id, "--erasure", "true")
    installation.activate_ai(serve(answer_in_two_seconds))
    _, other_key = installation.add_app("quiet", load.receiver)
    with installation.serve() as daemon:
        yield Neighbours(rig, kind, daemon, replace(daemon, key=other_key))


def reads(rig: Rig) -> Figures:
    """Floods of usage and of erasures over the runs that a full load has just stored, and of large pages."""
    figures: Figures = {}
    with full_load(rig) as load:
        for kind in DATABASES:
            with _neighbours(rig, kind, load) as neighbours:
                figures |= neighbours.quiet_posts("no flood", 2)
                figures[f"{kind} runs stored"] = load.apply(neighbours.loud, rig.seconds)[0]
                figures |= neighbours.beside("48 read usage", 48, "usage")
                figures |= neighbours.beside("48 erase", 48, "erasures", {"account_id": "$N"})
            with _neighbours(rig, kind, load) as neighbours:
                for _ in range(LISTED_RUNS):
                    neighbours.loud.post(*with_new_id(_with_200_groups()))
                figures |= neighbours.beside("24 list", 24, f"runs?include=result&limit={LISTED_RUNS}")
    return figures


def bodies(rig: Rig) -> Figures:
    """Floods of previews with the largest rule set, and of 1 MiB runs that wait for a provider."""
    figures: Figures = {}
    largest = _with_largest_rules(example(), 190)
    preview = {field: largest[field] for field in ("snapshot", "scoring_config")}
    run = {**_with_largest_rules(ai_example(), 190), "request_id": "$ID"}
    with full_load(rig) as load:
        with _neighbours(rig, "postgres", load) as neighbours:
            figures |= neighbours.quiet_posts("no flood", 2)
            figures |= neighbours.beside("64 preview", 64, "preview", preview)
        with _neighbours(rig, "postgres", load, MAX_LIVE_BYTES="128MiB") as neighbours:
            figures |= neighbours.beside("100 post 1 MiB", 100, "runs", run)
            time.sleep(SECONDS_TO_FREE_MEMORY)
            figures[f"memory {SECONDS_TO_FREE_MEMORY} s later, MB"] = neighbours.loud.memory_mb()
    return figures
