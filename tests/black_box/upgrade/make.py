"""Has a released binary write a small database, and saves it with that binary's own answers.

    .ci/postgres python3 tests/black_box/upgrade/make.py FORMAT PATH_TO_THE_BINARY

It needs sqlite3, psql and pg_dump. The keys and the password in the fixtures open nothing but these databases.
"""

import json
import os
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from release import RUNS, Peer, Release, wait_until

SECRET = "kit-signing-secret-5f1c0b7e9a2d4c68b3e1"
LONG_NUMBER = "123456789012345678901234567890.000000000000000000001"
LOOKS_LIKE_STRUCTURE = '},"scoring_config":{"rules":[]},"snapshot":{\\'
ODD_ACCOUNT = 'Trung tâm "Một" <&>\'\\😀'
RULES = [
    {"id": "has-phone", "field": "lead_profile.phone", "operator": "exists", "points": 10},
    {"id": "asked-price", "field": "activity.lead_text", "operator": "contains", "value": "học phí", "points": 30},
]
ODD_RULES = [
    {"id": 7, "field": "lead_profile.budget", "operator": "gte", "value": "LONG_NUMBER", "points": 20},
    {"id": "nul", "field": "lead_profile.note", "operator": "contains", "value": "a\0b", "points": 5},
    {"id": "text", "field": "lead_profile.x", "operator": "exists", "points": 1, "description": LOOKS_LIKE_STRUCTURE},
]
ODD_PROFILE = {
    "budget": "LONG_NUMBER",
    "note": "a\0b\r\n\t\u2028 '; -- Nguye\u0302\u0303n",
    "scoring_config": {"version": "inner", "rules": [], "snapshot": {"scoring_config": None}},
    "history": [f"{number * 7919 % 10007:x}" for number in range(1200)],
}
# A time in a condition is stored as the release read it, and later releases read one without an offset otherwise.
TIME_RULES = [
    {"id": "since", "field": "lead_profile.at", "operator": "gte", "value": "2026-09-30 08:00:00", "points": 10},
]
ZONE = {"timezone": "Asia/Ho_Chi_Minh", "rules": TIME_RULES}
OPTIONS_OF_FORMAT_2: dict[str, dict[str, Any]] = {
    "zone": ZONE,
    "zone-and-locale": {**ZONE, "locale": "vi"},
    "local-times": {**ZONE, "local_times": True},
    "utc-times": {**ZONE, "local_times": False},
    "utc-times-without-a-zone": {"local_times": False},
}


def request(account: str, subject: str, *, ai: bool = False, odd: bool = False, **options: Any) -> str:
    text = "Học phí khóa IELTS là bao nhiêu? Nếu ổn thì tôi đăng ký luôn." + (LOOKS_LIKE_STRUCTURE if odd else "")
    message = {"id": "m-1", "sender": "lead", "sent_at": "2026-09-29T11:02:00Z", "content": text}
    profile = {"ems_lead_id": subject, "name": "Nguyễn Văn Mẫu", "phone": "0900000001"}
    body = {
        "request_id": str(uuid.uuid4()),
        "account_id": account,
        "subject_ref": subject,
        "snapshot": {
            "captured_at": "2026-09-30T08:00:00Z",
            "lead_profile": {**profile, **ODD_PROFILE} if odd else profile,
            "conversations": [{"id": "c-1", "channel": "zalo", "messages": [message]}],
        },
        "scoring_config": {
            "version": "v1",
            "rule_weight": 0.5 if ai else 1,
            "ai_weight": 0.5 if ai else 0,
            "rules": ODD_RULES if odd else RULES,
            **options,
        },
    }
    return json.dumps(body, ensure_ascii=False).replace('"LONG_NUMBER"', LONG_NUMBER)


class History:
    """Drives the binary into every state that it can store."""

    def __init__(self, release: Release, storage_format: int) -> None:
        self.format = storage_format
        self.release, self.receiver, self.provider = release, Peer(), Peer()
        self.apps: dict[str, dict[str, str]] = {}
        self.runs: dict[str, dict[str, Any]] = {}

    def set_up(self) -> None:
        cli = self.release.cli
        cli("migrate")
        for name in ("notification", "terminal-event", "revoked"):
            self.apps[name] = cli("create-app", "--name", f"Ứng dụng {name}")
        cli("create-app", "--name", "without permission", "--no-lead-scoring")
        prepared = cli("rotate-app-key", self.apps["notification"]["app_id"], "--prepare")
        self.apps["notification"]["prepared_key"] = prepared["app_key"]
        cli("create-admin", "--username", "lan", stdin="mật khẩu for the fixture\n")
        cli("create-ai-profile", "--provider", "aihub", "--model", "unused", "--temperature", "0.2")
        mapping = {"url": self.receiver.url, "signing_secret": SECRET}
        mappings = {app["app_id"]: mapping for app in self.apps.values()}
        mappings[self.apps["terminal-event"]["app_id"]] = {**mapping, "protocol": "terminal-event", "key_id": "k1"}
        self.release.settings.update(APP_WEBHOOKS=json.dumps(mappings), AI_CONCURRENCY="2")

    def post(self, name: str, app: str, body: str, until: str | None = "delivered", attempts: int = 1) -> None:
        run_id = self.release.call(self.apps[app]["app_key"], RUNS, body)["run_id"]
        self.runs[name] = {"app": app, "run_id": run_id, "request": body}
        if until:
            self.wait_for_event(name, state=until, attempts=attempts)

    def event(self, name: str) -> Any:
        events = self.release.cli("list-notifications")
        return next((event for event in events if event["run_id"] == self.runs[name]["run_id"]), {})

    def wait_for_event(self, name: str, **fields: object) -> None:
        wait_until(lambda: fields.items() <= self.event(name).items())

    def redeliver(self, name: str, state: str, attempts: int) -> None:
        self.release.cli("redeliver-notification", self.event(name)["event_id"])
        self.wait_for_event(name, state=state, attempts=attempts, redeliveries=1)

    def start_ai_run(self, name: str, app: str, body: str) -> None:
        calls = len(self.provider.bodies)
        self.post(name, app, body, until=None)
        wait_until(lambda: len(self.provider.bodies) > calls)

    def write_finished_runs(self) -> None:
        self.release.serve(RETRY_DELAYS="50ms,50ms,50ms,50ms")
        self.post("no-profile", "notification", request("42", "L-0", ai=True))
        provider = ("--provider", "openai-compatible", "--url", self.provider.url)
        self.release.cli("create-ai-profile", *provider, "--model", "mock-model", "--activate")
        for app in self.apps:
            self.post(f"{app}/plain", app, request("42", "L-1"))
        self.release.cli("revoke-app-key", self.apps["revoked"]["app_id"])
        self.post("same-rules", "notification", request("42", "L-2"))
        self.post("other-account", "notification", request("43", "L-1"))
        self.post("other-version", "notification", request("42", "L-1", version="bản 2"))
        for app in ("notification", "terminal-event"):
            self.post(f"{app}/odd", app, request(ODD_ACCOUNT, "Khách/1 %_", odd=True))
            self.post(f"{app}/hybrid", app, request("42", "L-3", ai=True))
            self.provider.status = 500
            self.post(f"{app}/degraded", app, request("43", "L-4", ai=True))
            self.provider.status = 200
        self.receiver.status = 401
        self.post("terminal-event/dead", "terminal-event", request("42", "L-5"), "dead")
        self.receiver.status = 500
        for name in ("dead", "dead-then-delivered", "dead-twice"):
            self.post(name, "notification", request("42", "L-5"), "dead", 5)
        self.redeliver("dead-twice", "dead", 5)
        self.receiver.status = 200
        self.redeliver("dead-then-delivered", "delivered", 1)
        self.provider.status = None
        for app in ("notification", "terminal-event"):
            self.start_ai_run(f"{app}/failed", app, request("42", "L-6", ai=True))
        self.release.kill()

    def leave_work_unfinished(self) -> None:
        self.release.serve(RETRY_DELAYS="50ms,1d,1d,1d")
        for name, options in OPTIONS_OF_FORMAT_2.items() if self.format >= 2 else ():
            self.post(name, "notification", request("44", "L-12", **options))
        for app in ("notification", "terminal-event"):
            self.wait_for_event(f"{app}/failed", state="delivered")
        self.post("delivered-then-pending", "notification", request("43", "L-7"))
        self.receiver.status = 503
        self.redeliver("delivered-then-pending", "pending", 2)
        for app in ("notification", "terminal-event"):
            self.post(f"{app}/pending", app, request("42", "L-8"), "pending", 2)
            self.start_ai_run(f"{app}/running", app, request("42", "L-9", ai=True))
        self.post("waiting", "notification", request(ODD_ACCOUNT, "L-10", ai=True, odd=True), until=None)
        self.receiver.status = None
        self.post("leased", "notification", request("43", "L-11"), until=None)
        wait_until(lambda: self.receiver.body_with(self.runs["leased"]["run_id"]) is not None)
        self.release.kill()

    def answers_of_commands(self) -> list[dict[str, Any]]:
        commands = [["list-apps"], ["list-ai-profiles"], ["list-notifications"]]
        commands += [["list-notifications", "--state", state] for state in ("pending", "delivered", "dead")]
        commands += [["list-notifications", "--app", app["app_id"]] for app in self.apps.values()]
        events = [event["event_id"] for event in self.release.cli("list-notifications")]
        commands += [["list-notifications", "--after", events[3], "--limit", "4"]]
        commands += [["show-notification", event] for event in events]
        for run in self.runs.values():
            run["event_body"] = self.receiver.body_with(run["run_id"])
        return [{"arguments": command, "answer": self.release.cli(*command)} for command in commands]

    def answers_of_the_api(self) -> list[dict[str, Any]]:
        """What the same binary answers after a restart, which has ended the live runs."""
        self.release.serve()
        paths = [(run["app"], f"{RUNS}/{run['run_id']}") for run in self.runs.values() if run["app"] != "revoked"]
        filters = [{}, {"account_id": "42"}, {"account_id": ODD_ACCOUNT}, {"subject_ref": "L-1"}, {"limit": "3"}]
        filters += [{"degraded": "true"}, {"degraded": "false"}, {"status": "completed"}, {"status": "failed"}]
        first_page = self.release.call(self.apps["notification"]["app_key"], f"{RUNS}?limit=3")
        filters += [{"cursor": first_page["next_cursor"]}, {"created_after": first_page["runs"][2]["created_at"]}]
        filters += [{"request_id": first_page["runs"][1]["request_id"]}]
        paths += [("notification", f"{RUNS}?{urlencode(query)}") for query in filters] + [("terminal-event", RUNS)]
        call = self.release.call
        return [{"app": app, "path": path, "answer": call(self.apps[app]["app_key"], path)} for app, path in paths]


def save(name: str, storage_format: int, binary: str, url: str, dump: list[str]) -> None:
    release, folder = Release(binary, url), Path(__file__).parent / f"format{storage_format}"
    folder.mkdir(exist_ok=True)
    try:
        history = History(release, storage_format)
        history.set_up()
        history.write_finished_runs()
        history.leave_work_unfinished()
        lines = subprocess.check_output(dump, encoding="utf-8").split("\n")
        # Backslash commands are for psql alone.
        sql = [line for line in lines if line and not line.startswith(("--", "\\"))]
        (folder / f"{name}.sql").write_text("\n".join(sql) + "\n", encoding="utf-8")
        answers = {"commands": history.answers_of_commands(), "gets": history.answers_of_the_api()}
        text = json.dumps({"apps": history.apps, "runs": history.runs, **answers}, ensure_ascii=False)
        (folder / f"{name}.json").write_text(text + "\n", encoding="utf-8")
    finally:
        release.kill()


def main() -> None:
    storage_format, binary, server = int(sys.argv[1]), sys.argv[2], os.environ["LEADSCORE_TEST_DATABASE_URL"]
    with tempfile.TemporaryDirectory() as folder:
        file = f"{folder}/leadscore.db"
        save("sqlite", storage_format, binary, f"sqlite://{file}", ["sqlite3", file, ".dump"])
    url = server.rsplit("/", 1)[0] + "/leadscore_fixture"
    subprocess.run(["psql", "-q", server, "-c", "CREATE DATABASE leadscore_fixture"], check=True)
    try:
        save("postgres", storage_format, binary, url, ["pg_dump", "--inserts", "--no-owner", url])
    finally:
        subprocess.run(["psql", "-q", server, "-c", "DROP DATABASE leadscore_fixture WITH (FORCE)"], check=True)


if __name__ == "__main__":
    main()
