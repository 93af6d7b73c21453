"""A study of 10,000 leads of 20 messages, the same with ten times the text, and another account's runs meanwhile."""

import itertools
import random
import re
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from .daemon import Daemon, Installation, Json, compact, example, with_new_id
from .mocks import Receiver
from .rig import DATABASES, Figures, Rig

STUDIES = "/v1/lead-scoring/studies"
LEADS = 10_000
MESSAGES = 20
WORDS_A_MESSAGE = 12
MAX_BODY_BYTES = 1 << 20
PAUSE_BETWEEN_POSTS = 0.01
# A study's leads are deleted just after its end, and that is part of what its neighbours feel.
SECONDS_AFTER_THE_END = 5

ONSETS = ["b", "c", "ch", "d", "đ", "gi", "h", "kh", "l", "m", "n", "ng", "nh", "ph", "s", "t", "th", "tr", "v", "x"]
VOWELS = "aáàạảâấầậeéèẹêếềệiíìịoóòọôốồộơớờợuúùụưứừự"
CODAS = ["", "c", "m", "n", "ng", "p", "t"]


def _leads(words_a_message: int) -> Iterator[Json]:
    """Words are drawn from 5,600 made-up syllables by Zipf's law. Buyers more often ask for a weekend class."""
    chance = random.Random(1)
    syllables = ["".join(parts) for parts in itertools.product(ONSETS, VOWELS, CODAS)]
    chance.shuffle(syllables)
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(syllables) + 1)))
    for number in range(LEADS):
        converted, began = chance.random() < 0.2, 1_700_000_000 + 3600 * number
        texts = [" ".join(chance.choices(syllables, cum_weights=zipf, k=words_a_message)) for _ in range(MESSAGES)]
        if chance.random() < (0.6 if converted else 0.1):
            texts[2] += ". Có lớp cuối tuần"
        messages = [
            {"id": turn, "sender": ("lead", "agent")[turn % 2], "sent_at": began + 60 * turn, "content": text}
            for turn, text in enumerate(texts)
        ]
        profile = {"ems_lead_id": f"L-{number}", "source": chance.choice(["facebook", "zalo", "referral"])}
        yield {
            "subject_ref": profile["ems_lead_id"],
            "outcome": "converted" if converted else "lost",
            "outcome_at": began + 5 * 86_400,
            "snapshot": {
                "captured_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(began + 86_400)),
                "lead_profile": profile,
                "conversations": [{"id": 1, "channel": "zalo", "messages": messages}],
            },
        }


def _uploads(words_a_message: int) -> list[bytes]:
    leads = [compact(lead).encode() for lead in _leads(words_a_message)]
    each = (MAX_BODY_BYTES - 100) // (max(map(len, leads)) + 1)
    return [b'{"leads":[%b]}' % b",".join(leads[start : start + each]) for start in range(0, LEADS, each)]


def _post(daemon: Daemon, path: str, body: bytes) -> Json:
    status, reply = daemon.call(path, body)
    if status not in (200, 201, 202):
        raise RuntimeError(f"POST {path}: {reply}")
    return reply


def _upload(daemon: Daemon, study: str, uploads: list[bytes]) -> Figures:
    start = time.monotonic()
    for body in uploads:
        _post(daemon, f"{study}/leads", body)
    return {"MB uploaded": sum(map(len, uploads)) / 1e6, "upload, s": time.monotonic() - start}


def _childs_peak_memory_mb(daemon: Daemon) -> float:
    """Returns 0 while there is no child."""
    with suppress(OSError, IndexError, StopIteration):
        lists = Path(f"/proc/{daemon.pid}/task").glob("*/children")
        child = next(child for path in lists for child in path.read_text().split())
        return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{child}/status").read_text())[0]) / 1024
    return 0


def _run(daemon: Daemon, study: str) -> Figures:
    start, memory = time.monotonic(), 0.0
    _post(daemon, f"{study}/start", b"{}")
    while not (ended := daemon.get(study))["finished_at"]:
        memory = max(memory, _childs_peak_memory_mb(daemon))
        time.sleep(0.1)
    seconds = time.monotonic() - start
    if "cuối tuần" not in compact(ended["result"]):
        raise RuntimeError(f"the study did not find the planted phrase: {ended}")
    time.sleep(SECONDS_AFTER_THE_END)
    return {"study, s": seconds, "child's peak memory, MB": memory, "daemon's peak memory, MB": daemon.peak_memory_mb()}


def _beside(daemon: Daemon, receiver: Receiver, name: str, work: Callable[[], Figures]) -> Figures:
    """Does `work` while another account posts one run after another, and times each from POST to webhook."""
    quiet, request, times = replace(daemon), {**example(), "account_id": "quiet"}, []
    with ThreadPoolExecutor() as threads:
        working = threads.submit(work)
        while not working.done():
            prepared, start = with_new_id(request), time.perf_counter()
            quiet.post(*prepared)
            times.append(1000 * (receiver.next()[0] - start))
            time.sleep(PAUSE_BETWEEN_POSTS)
    p99 = statistics.quantiles(times, n=100, method="inclusive")[-1]
    return working.result() | {f"another account {name}, p99 ms": p99}


def _rest(seconds: int) -> Figures:
    time.sleep(seconds)
    return {}


def studies(rig: Rig) -> Figures:
    figures: Figures = {}
    for times in (1, 10):
        uploads = _uploads(times * WORDS_A_MESSAGE)
        for kind in DATABASES:
            receiver = Receiver()
            with Installation(rig, kind, receiver.url).serve() as daemon:
                found = _beside(daemon, receiver, "alone", partial(_rest, rig.seconds))
                _, request = with_new_id({"account_id": "42", "scoring_config": example()["scoring_config"]})
                study = f"{STUDIES}/{_post(daemon, STUDIES, request)['study_id']}"
                found |= _beside(daemon, receiver, "beside the upload", partial(_upload, daemon, study, uploads))
                found |= _beside(daemon, receiver, "beside the study", partial(_run, daemon, study))
            figures |= {f"{kind}, {times} x the text: {figure}": value for figure, value in found.items()}
    return figures
