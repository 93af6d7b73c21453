"""What a run costs the database, in disk and in CPU."""

import os
import statistics
from pathlib import Path

from .daemon import Installation
from .load import Load, full_load
from .rig import DATABASES, Figures, Rig, sh

ROUNDS = 3


def storage(rig: Rig) -> Figures:
    with full_load(rig) as load:
        return {f"{kind} {name}": value for kind in DATABASES for name, value in _cost(rig, load, kind).items()}


def _cost(rig: Rig, load: Load, kind: str) -> Figures:
    installation = Installation(rig, kind, load.receiver)
    url = str(installation.settings["DATABASE_URL"])
    empty, cpu_per_run = size(url), []
    with installation.serve() as daemon:
        stored = load.apply(daemon, 1)[0]
        for _ in range(ROUNDS):
            before = _backend_cpu(rig)
            runs = load.apply(daemon, rig.seconds)[0]
            used = sum(seconds - before.get(pid, 0) for pid, seconds in _backend_cpu(rig).items())
            cpu_per_run.append(1e6 * used / runs)
            stored += runs
    figures = {"runs": float(stored), "bytes per run": (size(url) - empty) / stored}
    return figures | ({"backend CPU per run, µs": statistics.median(cpu_per_run)} if kind == "postgres" else {})


def size(url: str) -> int:
    if url.startswith("sqlite://"):
        return Path(url.removeprefix("sqlite://")).stat().st_size
    return int(sh("psql", "-At", url, "-c", "SELECT pg_database_size(current_database())"))


def _backend_cpu(rig: Rig) -> dict[str, float]:
    """The seconds that each of the daemon's backends has used."""
    backends = "SELECT pid FROM pg_stat_activity WHERE application_name = 'leadscore'"
    pids = sh("psql", "-At", f"{rig.cluster}/postgres", "-c", backends).split()
    fields = {pid: Path(f"/proc/{pid}/stat").read_text().split() for pid in pids}
    return {pid: (int(stat[13]) + int(stat[14])) / os.sysconf("SC_CLK_TCK") for pid, stat in fields.items()}
