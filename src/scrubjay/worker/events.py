"""Server-sent events for one session."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any

from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from scrubjay.errors import BadInput
from scrubjay.service.activity import Activity

KEEP_ALIVE_SECONDS = 15
# A reader that falls this far behind is cut off. When it comes back, it is told the badge as it is then.
MAX_WAITING = 1000


class Events:
    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        self._queues: set[asyncio.Queue[str | None]] = set()

    async def serve(self, request: Request) -> Response:
        if not (session := request.query_params.get("sessionId")):
            raise BadInput("Say which session is meant: add `?sessionId=`.")
        headers = {"Cache-Control": "no-store"}
        return StreamingResponse(self._stream(session), media_type="text/event-stream", headers=headers)

    def close(self) -> None:
        """Or the worker would wait for its readers to leave."""
        for queue in self._queues:
            queue.put_nowait(None)

    async def _stream(self, session: str) -> AsyncIterator[str]:
        loop, queue = asyncio.get_running_loop(), asyncio.Queue[str | None]()

        def listener(event: str, data: dict[str, Any]) -> None:
            if (waiting := queue.qsize()) <= MAX_WAITING:
                text = f"event: {event}\ndata: {json.dumps(data)}\n\n"
                loop.call_soon_threadsafe(queue.put_nowait, text if waiting < MAX_WAITING else None)

        self._queues.add(queue)
        try:
            with self._activity.listening(session, listener):
                while text := await next_of(queue):
                    yield text
        finally:
            self._queues.discard(queue)


async def next_of(queue: asyncio.Queue[str | None]) -> str | None:
    with suppress(TimeoutError):
        return await asyncio.wait_for(queue.get(), KEEP_ALIVE_SECONDS)
    return ": still here\n\n"
