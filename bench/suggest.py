"""Measures `leadscore suggest`: its accuracy on a folder of splits, or its speed. docs/suggest.md has the figures.

A split is NAME-train.csv with NAME-test.csv, or both as .csv.gz.
"""

import argparse
import gzip
import json
import math
import os
import random
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass
class Measurement:
    report: Any
    seconds: float
    megabytes: float


def run(binary: Path, *arguments: str | Path) -> Measurement:
    started = time.monotonic()
    with subprocess.Popen([binary, "--json", *arguments], stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"leadscore {arguments[0]} failed")
    return Measurement(json.loads(output), time.monotonic() - started, usage.ru_maxrss * 1024 / 1e6)


def unpacked(path: Path, scratch: Path) -> Path:
    if path.suffix != ".gz":
        return path
    copy = scratch / path.stem
    copy.write_bytes(gzip.decompress(path.read_bytes()))
    return copy


def accuracy(binary: Path, folder: Path, outcome: str, scratch: Path) -> None:
    training_files = sorted(folder.glob("*-train.csv*"))
    if not training_files:
        raise SystemExit(f"{folder} holds no NAME-train.csv")
    print(
        "| Set | Training leads | Rules | Reported AUC (95% interval) | Test AUC | Seconds |\n|---|---|---|---|---|---|"
    )
    rules, test_aucs = scratch / "rules.json", []
    for train in training_files:
        name, suffix = train.name.rsplit("-train", 1)
        test = unpacked(folder / f"{name}-test{suffix}", scratch)
        learned = run(binary, "suggest", unpacked(train, scratch), "--outcome", outcome, "--out", rules)
        test_aucs.append(run(binary, "backtest", test, "--outcome", outcome, "--rules", rules).report["auc"])
        report = learned.report
        low, high = report["auc_interval"]
        print(
            f"| {name} | {report['leads']:,} | {len(report['rules'])} | {report['auc']:.3f} ({low:.3f} to {high:.3f}) "
            f"| {test_aucs[-1]:.3f} | {learned.seconds:.1f} |",
            flush=True,
        )
    print(f"\nMean test AUC: {statistics.mean(test_aucs):.4f}")


def write_leads(path: Path, count: int) -> None:
    """Writes 30 columns: an id, 14 numbers, 12 categories, 2 dates and an outcome that depends on 12 of them."""
    generator = random.Random(1)
    header = ["id", *(f"n{i}" for i in range(14)), *(f"c{i}" for i in range(12)), "d0", "d1", "converted"]
    with path.open("w") as file:
        print(*header, sep=",", file=file)
        for lead in range(count):
            numbers = [generator.random() for _ in range(14)]
            categories = [int(generator.random() * (3 + 2 * i)) for i in range(12)]
            days = [f"2026-{generator.randint(1, 9):02}-{generator.randint(1, 28):02}" for _ in range(2)]
            log_odds = sum(numbers[:8]) + sum(category % 2 for category in categories[:4]) / 2 - 6.5
            converted = generator.random() < 1 / (1 + math.exp(-log_odds))
            cells = [f"L{lead}", *(f"{1000 * n:.2f}" for n in numbers), *(f"kind {c}" for c in categories), *days]
            file.write(f"{','.join(cells)},{converted}\n")


def speed(binary: Path, scratch: Path) -> None:
    print("| Rows of 30 columns | Seconds | Peak memory |\n|---|---|---|")
    leads, rules = scratch / "leads.csv", scratch / "rules.json"
    for count in (10_000, 1_000_000):
        write_leads(leads, count)
        measured = run(binary, "suggest", leads, "--outcome", "converted", "--as-of", "2026-09-30", "--out", rules)
        print(f"| {count:,} | {measured.seconds:.1f} | {measured.megabytes:.0f} MB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 bench/suggest.py", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="a folder of splits (default: measure the speed)")
    parser.add_argument("--outcome", default="converted", help="the outcome column (default: converted)")
    parser.add_argument("--bin", type=Path, default=Path(__file__).parent.parent / "target/release/leadscore")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.folder:
            accuracy(options.bin.resolve(), options.folder, options.outcome, Path(scratch))
        else:
            speed(options.bin.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
