"""Measures `leadscore suggest`: its accuracy on a folder of splits, or its speed. docs/learning.md has the figures.

A split is NAME-train.csv with NAME-test.csv, or both as .csv.gz.
"""

import argparse
import csv
import gzip
import json
import math
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DRAWS = 10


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


def splits(folder: Path, scratch: Path) -> Iterator[tuple[str, Path, Path]]:
    """Yields the name, the training file and the test file of each split."""
    training_files = sorted(folder.glob("*-train.csv*"))
    if not training_files:
        raise SystemExit(f"{folder} holds no NAME-train.csv")
    for train in training_files:
        name, suffix = train.name.rsplit("-train", 1)
        yield name, unpacked(train, scratch), unpacked(folder / f"{name}-test{suffix}", scratch)


@dataclass
class Trial:
    binary: Path
    outcome: str
    scratch: Path

    def learn(self, train: Path, out: Path, *options: str | Path) -> Any:
        out.unlink(missing_ok=True)
        return run(self.binary, "suggest", train, "--outcome", self.outcome, "--out", out, *options).report

    def auc(self, rules: Path, test: Path) -> float:
        return float(run(self.binary, "backtest", test, "--outcome", self.outcome, "--rules", rules).report["auc"])

    def whole_sets(self, folder: Path) -> None:
        print("| Set | Training leads | Rules | Reported AUC (95% interval) | Test AUC |\n|---|---|---|---|---|")
        rules = self.scratch / "rules.json"
        for name, train, test in splits(folder, self.scratch):
            report = self.learn(train, rules)
            low, high = report["auc_interval"]
            reported = f"{report['auc']:.3f} ({low:.3f} to {high:.3f})"
            print(
                f"| {name} | {report['leads']:,} | {len(report['rules'])} | {reported} | {self.auc(rules, test):.3f} |"
            )

    def draws(self, folder: Path, leads: int, starts_from_rules: bool) -> None:
        """With starting rules, those are learned from the training leads that are in none of the draws."""
        print("| Set | Draws with new rules | Test AUC of the start | Mean test AUC |\n|---|---|---|---|")
        part, start, rules = (self.scratch / name for name in ("part.csv", "start.json", "rules.json"))
        for name, train, test in splits(folder, self.scratch):
            with train.open(newline="") as file:
                header, *rows = csv.reader(file)
            random.Random(1).shuffle(rows)
            if starts_from_rules:
                write_rows(part, [header, *rows[DRAWS * leads :]])
                self.learn(part, start)
            aucs, with_rules = [], 0
            for draw in range(DRAWS):
                drawn = rows[draw * leads : (draw + 1) * leads]
                if len({row[header.index(self.outcome)] for row in drawn}) < 2 and not starts_from_rules:
                    aucs.append(0.5)
                    continue
                write_rows(part, [header, *drawn])
                options = ["--rules", str(start)] if starts_from_rules else []
                with_rules += self.learn(part, rules, *options)["provisional"]
                aucs.append(self.auc(rules, test))
            before = self.auc(start, test) if starts_from_rules else 0.5
            print(f"| {name} | {with_rules} | {before:.3f} | {statistics.mean(aucs):.3f} |", flush=True)


def write_rows(path: Path, rows: list[list[str]]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)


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
        measured = run(binary, "suggest", leads, "--outcome", "converted", "--out", rules)
        print(f"| {count:,} | {measured.seconds:.1f} | {measured.megabytes:.0f} MB |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 bench/suggest.py", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="a folder of splits (default: measure the speed)")
    parser.add_argument("--outcome", default="converted", help="the outcome column (default: converted)")
    parser.add_argument("--leads", type=int, help="learn from ten draws of this many leads, fewer than 300")
    parser.add_argument("--start", action="store_true", help="start each draw from rules learned on other leads")
    parser.add_argument("--bin", type=Path, default=Path(__file__).parent.parent / "target/release/leadscore")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        trial = Trial(options.bin.resolve(), options.outcome, Path(scratch))
        if options.folder and options.leads:
            trial.draws(options.folder, options.leads, options.start)
        elif options.folder:
            trial.whole_sets(options.folder)
        else:
            speed(options.bin.resolve(), Path(scratch))


if __name__ == "__main__":
    main()
