"""A receiver and a provider, for the benchmarks that need to see each call."""

import asyncio
import json
import queue
import re
import ssl
import threading
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from .daemon import compact

# Each pass ignores the other's fields.
_EVIDENCE = {"conversation_id": "c-2", "message_id": "m-8", "quote": "đăng ký luôn", "signal": "positive"}
_CONTENT = {"evidence": [_EVIDENCE], "reasoning": "Khách đã hẹn lịch.", "score": 80, "confidence_percent": 90}
ANSWER = compact({"choices": [{"finish_reason": "stop", "message": {"content": compact(_CONTENT)}}]})


class Reply(NamedTuple):
    status: int
    body: bytes = b""


Handler = Callable[[bytes], Awaitable[Reply]]


def serve(handler: Handler, tls: ssl.SSLContext | None = None) -> str:
    """Answers each POST with what `handler` makes of its body, until the program ends. Returns the URL."""

    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while head := await reader.readuntil(b"\r\n\r\n"):
                length = int(re.findall(rb"content-length: (\d+)", head)[0])
                status, body = await handler(await reader.readexactly(length))
                writer.write(b"HTTP/1.1 %d \r\ncontent-length: %d\r\n\r\n%s" % (status, len(body), body))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(converse, "127.0.0.1", 0, backlog=4096, ssl=tls))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"{'https' if tls else 'http'}://127.0.0.1:{server.sockets[0].getsockname()[1]}"


class Receiver:
    """Takes `seconds` over each webhook."""

    def __init__(self, seconds: float = 0) -> None:
        self.seconds = seconds
        self.arrivals: queue.SimpleQueue[tuple[float, str]] = queue.SimpleQueue()
        self.url = serve(self._receive)

    async def _receive(self, body: bytes) -> Reply:
        self.arrivals.put((time.perf_counter(), json.loads(body)["run_id"]))
        if self.seconds:
            await asyncio.sleep(self.seconds)
        return Reply(200)

    def next(self) -> tuple[float, str]:
        """When the next webhook came, and for which run."""
        return self.arrivals.get(timeout=120)


class Provider:
    """Takes 2 s over each call, counted from when `crowd` calls have been open at once."""

    def __init__(self, crowd: int, tls: ssl.SSLContext) -> None:
        self.missing = crowd
        self.gathered = asyncio.Event()
        self.url = serve(self._answer, tls)

    async def _answer(self, request: bytes) -> Reply:
        self.missing -= 1
        if self.missing == 0:
            self.gathered.set()
        await self.gathered.wait()
        return await answer_in_two_seconds(request)


async def answer_in_two_seconds(_request: bytes) -> Reply:
    await asyncio.sleep(2)
    return Reply(200, ANSWER.encode())
