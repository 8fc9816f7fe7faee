"""`start-mcp`. It lists its tools by itself, and passes each call to the worker."""

import asyncio
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import mcp_types as types
from mcp import MCPError
from mcp.server import ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from scrubjay.errors import ScrubjayError
from scrubjay.home import Home
from scrubjay.operations.profiles import Profile
from scrubjay.settings import PROJECT_VARIABLE
from scrubjay.worker import lifecycle
from scrubjay.worker.mcp import Place, make_server

ROOTS_SECONDS = 5


def own_folder() -> Path | None:
    """Desktop programs start their servers in the user's home or at the top of the disk, which are no projects."""
    folder = Path.cwd()
    return None if folder in (Path.home().resolve(), folder.parent) and not os.environ.get(PROJECT_VARIABLE) else folder


async def locate(
    context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> Place | types.InputRequiredResult:
    """Asked at each call, since a client's roots can change."""
    capabilities, answer = context.session.client_capabilities, (params.input_responses or {}).get("roots")
    if capabilities and capabilities.roots and not params.input_responses:
        if context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
        with suppress(MCPError, TimeoutError):
            asked = context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
            answer = await asyncio.wait_for(asked, ROOTS_SECONDS)
    uris = [urlsplit(str(root.uri)) for root in answer.roots] if isinstance(answer, types.ListRootsResult) else []
    roots, own = [root for uri in uris if (root := Path(url2pathname(uri.path))).is_dir()], own_folder()
    folder = own if not roots or (own and any(own.is_relative_to(root.resolve()) for root in roots)) else roots[0]
    return {"directory": str(folder)} if folder else {}


def warm_up(home: Home) -> None:
    """If it fails, the first call says why."""
    with suppress(ScrubjayError):
        lifecycle.start(home)


async def relay(home: Home, profile: Profile) -> None:
    def post(name: str, body: dict[str, Any]) -> str:
        return str(lifecycle.start(home).post(f"/plugin/v1/client/{name}", body)["text"])

    threading.Thread(target=warm_up, args=[home], daemon=True).start()
    server = make_server(profile, own_folder() is not None, locate, lambda *call: asyncio.to_thread(post, *call))
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
