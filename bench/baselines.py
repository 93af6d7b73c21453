"""What the databases do with no service in front of them."""

import re
import sqlite3
import statistics
import time
import uuid
from contextlib import closing

from .daemon import compact, example
from .load import CLIENTS
from .rig import Rig, sh

BODY = compact(example())
RESULT = compact([{"rule_id": rule["id"], "points": rule["points"]} for rule in example()["scoring_config"]["rules"]])
EVENT = compact({key: str(uuid.uuid4()) for key in ("event_id", "app_id", "account_id", "request_id", "run_id")})

# The least that such a service could keep: fewer columns and indexes than leadscore has, and no attempt log.
SCHEMA = """
CREATE TABLE apps (id text PRIMARY KEY);
CREATE TABLE runs (id uuid PRIMARY KEY, app_id text NOT NULL REFERENCES apps, account_id text NOT NULL,
    request_id uuid NOT NULL, fingerprint text NOT NULL, request text NOT NULL, status text NOT NULL, result text,
    created_at timestamptz NOT NULL DEFAULT now(), UNIQUE (app_id, account_id, request_id));
CREATE TABLE outbox (id uuid PRIMARY KEY, run_id uuid UNIQUE NOT NULL REFERENCES runs, body text NOT NULL,
    state text NOT NULL, attempts int NOT NULL DEFAULT 0);
INSERT INTO apps VALUES ('bench');
"""
THREE_COMMITS = r"""
INSERT INTO runs VALUES (gen_random_uuid(), 'bench', '42', gen_random_uuid(), repeat('f', 64), :body, 'pending')
    RETURNING id \gset
WITH run AS (UPDATE runs SET status = 'completed', result = :result WHERE id = :id RETURNING id)
    INSERT INTO outbox SELECT id, id, :event, 'pending' FROM run;
UPDATE outbox SET state = 'delivered', attempts = 1 WHERE id = :id;
"""


def _database(rig: Rig) -> str:
    url = rig.database("postgres")
    sh("psql", "-q", url, "-c", SCHEMA)
    return url


def pgbench_rate(rig: Rig, clients: int = CLIENTS) -> float:
    """Runs a second, where each client makes a run's three commits one after another."""
    script = rig.folder / "run.sql"
    script.write_text(THREE_COMMITS)
    values = ["-D", f"body={BODY}", "-D", f"result={RESULT}", "-D", f"event={EVENT}"]
    printed = sh(
        "pgbench", "-n", "-M", "prepared", "-c", clients, "-T", rig.seconds, "-f", script, *values, _database(rig)
    )
    return float(re.findall(r"tps = ([\d.]+)", printed)[0])


def copy_rate(rig: Rig) -> float:
    """Runs a second, where only their final rows are loaded in bulk. Nothing can be faster."""
    ids = sorted(uuid.uuid4() for _ in range(30_000))
    runs, outbox, url = rig.folder / "runs.tsv", rig.folder / "outbox.tsv", _database(rig)
    runs.write_text(
        "".join(f"{i}\tbench\t42\t{uuid.uuid4()}\t{'f' * 64}\t{BODY}\tcompleted\t{RESULT}\tnow\n" for i in ids)
    )
    outbox.write_text("".join(f"{i}\t{i}\t{EVENT}\tdelivered\t1\n" for i in ids))
    sh("psql", "-q", url, "-c", "ALTER TABLE runs ALTER request SET COMPRESSION lz4")
    start = time.monotonic()
    sh("psql", "-q", url, "-c", f"COPY runs FROM '{runs}'", "-c", f"COPY outbox FROM '{outbox}'")
    return len(ids) / (time.monotonic() - start)


def three_commits_ms(rig: Rig, kind: str) -> float:
    """For one client, with nothing else going on."""
    if kind == "postgres":
        return 1000 / pgbench_rate(rig, clients=1)
    with closing(sqlite3.connect(rig.database(kind).removeprefix("sqlite://"), isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE rows (body text)")
        times = []
        for _ in range(500):
            start = time.perf_counter()
            for text in (BODY, RESULT, EVENT):
                database.execute("INSERT INTO rows VALUES (?)", [text])
            times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)
