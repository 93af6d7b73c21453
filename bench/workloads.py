"""Full load with what callers really send, on PostgreSQL, and a backtest of a million leads."""

import csv
import random
import statistics
import time
from collections import defaultdict

from .daemon import Installation, Json, ai_example, example
from .load import full_load
from .rig import ROOT, Figures, Rig, sh
from .tls import VKEY, with_aihub

ROUNDS = 3


def _with_200_rules() -> Json:
    request = example()
    rules = request["scoring_config"]["rules"]
    request["scoring_config"]["rules"] = [
        {**rules[number % len(rules)], "id": f"rule-{number}"} for number in range(200)
    ]
    return request


def workloads(rig: Rig) -> Figures:
    samples: defaultdict[str, list[float]] = defaultdict(list)
    with full_load(rig) as load, full_load(rig, tls="1.3") as newer_tls:
        cases = {
            "the example": load,
            "with a GET for each run": load.of(example(), mode="get"),
            "200 rules": load.of(_with_200_rules()),
            "AI with a V-Key over TLS 1.2": load.of(ai_example(), vkey=VKEY),
            "AI with a V-Key over TLS 1.3": newer_tls.of(ai_example(), vkey=VKEY),
        }
        for _round in range(ROUNDS):
            for name, case in cases.items():
                installation = (
                    with_aihub(rig, case.receiver, case.provider)
                    if case.vkey
                    else Installation(rig, "postgres", load.receiver)
                )
                with installation.serve() as daemon:
                    samples[f"{name}, runs/s"].append(case.rate(daemon, rig.seconds))
                    samples[f"{name}, peak memory, MB"].append(daemon.peak_memory_mb())
                    if daemon.get("/v1/lead-scoring/runs?degraded=true")["runs"]:
                        raise RuntimeError("a run fell back on its rules")
    return {name: statistics.median(values) for name, values in samples.items()}


def backtest(rig: Rig) -> Figures:
    """Each lead is drawn column by column from the example's, with an id of its own."""
    header, *rows = csv.reader((ROOT / "examples/leads.csv").read_text().splitlines())
    chance, leads = random.Random(1), rig.folder / "leads.csv"
    columns = [chance.choices([row[column] for row in rows], k=1_000_000) for column in range(1, len(header))]
    with leads.open("w") as file:
        csv.writer(file).writerows([header, *zip(range(1_000_000), *columns, strict=True)])
    options = ["--rules", str(ROOT / "examples/rules.json"), "--outcome", "enrolled", "--as-of", "2026-09-30"]
    seconds = []
    for _round in range(ROUNDS):
        start = time.monotonic()
        sh(rig.binary, "backtest", leads, *options)
        seconds.append(time.monotonic() - start)
    return {"a million leads, s": statistics.median(seconds)}
