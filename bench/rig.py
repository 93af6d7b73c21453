"""The scratch folder and the servers that a benchmark runs against. All of them are on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATABASES = ("postgres", "sqlite")

Figures = dict[str, float]


def sh(*command: object, env: Mapping[str, str] | None = None, user: str | None = None) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, env=env, user=user, cwd="/").stdout


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_until(what: str, condition: Callable[[], bool], seconds: float = 300) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.01)


@contextmanager
def server(command: Sequence[object], port: int, log: Path, env: Mapping[str, str] | None = None) -> Iterator[int]:
    """Runs a process while the block lasts, and yields its id once it listens."""

    def listens() -> bool:
        if process.poll() is not None:
            raise RuntimeError(f"{command[0]} exited: {log.read_text()[-500:]}")
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with log.open("w") as out, subprocess.Popen(list(map(str, command)), stdout=out, stderr=out, env=env) as process:
        try:
            wait_until(f"{command[0]} listens", listens)
            yield process.pid
        finally:
            process.terminate()


@dataclass(frozen=True)
class Rig:
    binary: Path
    folder: Path
    cluster: str
    seconds: int

    def database(self, kind: str) -> str:
        """The URL of a new, empty one."""
        name = f"bench_{uuid.uuid4().hex}"
        if kind == "sqlite":
            return f"sqlite://{self.folder}/{name}.db"
        sh("psql", "-q", f"{self.cluster}/postgres", "-c", f"CREATE DATABASE {name}", "-c", "CHECKPOINT")
        return f"{self.cluster}/{name}"


@contextmanager
def scratch_rig(binary: Path, seconds: int) -> Iterator[Rig]:
    programs = Path(sh("pg_config", "--bindir").strip())
    owner = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        folder.chmod(0o755)
        data = folder / "postgres"
        data.mkdir()
        if owner:
            shutil.chown(data, owner)
        sh(programs / "initdb", "-N", "-A", "trust", "-U", "postgres", "-E", "UTF8", data, user=owner)
        options = f"-p {port} -k {data} -c listen_addresses=127.0.0.1 -c shared_buffers=1GB -c max_wal_size=4GB"
        sh(programs / "pg_ctl", "-D", data, "-l", data / "log", "-o", options, "-w", "start", user=owner)
        try:
            yield Rig(binary, folder, f"postgres://postgres@127.0.0.1:{port}", seconds)
        finally:
            sh(programs / "pg_ctl", "-D", data, "-m", "immediate", "stop", user=owner)
