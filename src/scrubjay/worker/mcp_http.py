"""MCP's streamable HTTP. It keeps no state, so a client outlives any number of workers."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from importlib import import_module
from typing import Any

from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from scrubjay.operations.profiles import Profile
from scrubjay.service import Service
from scrubjay.worker import routes


class McpEndpoint:
    def __init__(self, service: Service, run: Callable[..., Awaitable[routes.Reply]], max_bytes: int) -> None:
        self._service, self._run, self._max_bytes = service, run, max_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # On another thread at first, so that prompts are answered meanwhile.
        await asyncio.to_thread(import_module, "scrubjay.worker.mcp")
        from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

        from scrubjay.worker.mcp import make_server

        query = Request(scope).query_params
        place = {name: query[name] for name in ("project", "directory") if query.get(name)}

        async def locate(*_: object) -> dict[str, str]:
            return place

        async def call(name: str, body: dict[str, Any]) -> str:
            return str((await self._run(routes.client, self._service, json.dumps(body).encode(), name=name))["text"])

        profile = Profile.asked(query["profile"]) if "profile" in query else Profile.of(self._service.settings.tools)
        manager = StreamableHTTPSessionManager(
            make_server(profile, bool(place), locate, call),
            json_response=True,
            stateless=True,
            max_request_body_size=self._max_bytes,
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)
