"""The binary that writes the fixtures, and the servers that it calls."""

import json
import socket
import subprocess
import threading
import time
import urllib.request
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

RUNS = "/v1/lead-scoring/runs"
EVIDENCE = {"conversation_id": "c-1", "message_id": "m-1", "quote": "tôi đăng ký luôn", "signal": "positive"}
SCORE = {"reasoning": 'Khách "sẵn sàng"\nghi danh. \\u0000', "score": 80, "confidence_percent": 90}


def wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 90
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the binary did not reach the expected state")
        time.sleep(0.1)


def answer_to(path: str, body: str) -> dict[str, Any]:
    if not path.endswith("/chat/completions"):
        return {"outcome": "accepted"}
    content = json.dumps(SCORE if "confidence_percent" in body else {"evidence": [EVIDENCE]})
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
    return {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 20}}


class Peer:
    """A receiver or a provider. It answers with `status`, or never if that is None."""

    def __init__(self) -> None:
        self.status: int | None = 200
        self.bodies: list[str] = []
        peer = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body, status = self.rfile.read(int(self.headers["Content-Length"])).decode(), peer.status
                peer.bodies.append(body)
                if status is None:
                    self.rfile.read()
                    return
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(answer_to(self.path, body)).encode())

            def log_message(self, format: str, *args: object) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.url = f"http://127.0.0.1:{server.server_port}/v1"

    def body_with(self, text: str) -> str | None:
        return next((body for body in self.bodies if text in body), None)


class Release:
    def __init__(self, binary: str, database_url: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        self.binary = binary
        self.settings = {"DATABASE_URL": database_url, "ENVIRONMENT": "development", "LISTEN": address}
        self.daemon: subprocess.Popen[bytes] | None = None

    def environment(self) -> dict[str, str]:
        settings = {f"AI_PLATFORM_{name}": value for name, value in self.settings.items()}
        return {"USER": "operator", "RUST_LOG": "error", **settings}

    def cli(self, *arguments: str, stdin: str = "") -> Any:
        command = [self.binary, *arguments, "--json"]
        return json.loads(subprocess.check_output(command, env=self.environment(), input=stdin.encode()))

    def call(self, key: str, path: str, body: str | None = None) -> Any:
        request = urllib.request.Request(f"http://{self.settings['LISTEN']}{path}")
        request.add_header("Authorization", f"Bearer {key}")
        if body:
            request.data = body.encode()
            request.add_header("Content-Type", "application/json")
            request.add_header("Idempotency-Key", json.loads(body)["request_id"])
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)

    def is_ready(self) -> bool:
        try:
            self.call("", "/readyz")
        except OSError:
            return False
        return True

    def serve(self, **settings: str) -> None:
        self.settings.update(settings)
        self.daemon = subprocess.Popen([self.binary, "serve"], env=self.environment())
        wait_until(self.is_ready)

    def kill(self) -> None:
        if self.daemon:
            self.daemon.kill()
            self.daemon.wait()
