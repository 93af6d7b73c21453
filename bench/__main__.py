"""Measures leadscore. Needs Linux, PostgreSQL's programs, wrk and nginx. docs/ explains each figure."""

import argparse
import shutil
from pathlib import Path

from .fairness import outage, rate_limit, tenants
from .latency import heavy, latency
from .neighbours import bodies, reads
from .resources import ai, idle
from .rig import ROOT, scratch_rig
from .storage import storage
from .studies import studies
from .throughput import million, throughput
from .workloads import backtest, workloads

SPEED = (throughput, workloads, storage, latency, heavy, ai, idle, backtest, million, studies)
BENCHMARKS = {benchmark.__name__: benchmark for benchmark in (*SPEED, tenants, outage, rate_limit, reads, bodies)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("names", nargs="*", default=list(BENCHMARKS), help=f"of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--bin", type=Path, default=ROOT / "target/release/leadscore")
    parser.add_argument("--seconds", type=int, default=10, help="the length of each full load (default: 10)")
    options = parser.parse_args()
    if unknown := set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {', '.join(unknown)}")
    if not all(shutil.which(program) for program in ("pg_config", "pgbench", "wrk", "nginx", "openssl")):
        parser.error("a program is missing. On Debian: apt-get install openssl postgresql wrk nginx-light")
    for name in options.names:
        print(name, flush=True)
        with scratch_rig(options.bin.resolve(), options.seconds) as rig:
            for figure, value in BENCHMARKS[name](rig).items():
                print(f"  {figure:64}{value:10,.{0 if value >= 100 else 2}f}", flush=True)


main()
