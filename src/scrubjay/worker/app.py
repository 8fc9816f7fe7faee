import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from pydantic import RootModel, ValidationError
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from scrubjay.errors import BadInput, NotAllowed, NotFound, ScrubjayError, StoreFailed, TooLarge
from scrubjay.service import Service
from scrubjay.version import __version__
from scrubjay.worker.client import OVERRIDES_HEADER
from scrubjay.worker.events import Events
from scrubjay.worker.guard import MCP_PATH, refusal
from scrubjay.worker.mcp_http import McpEndpoint
from scrubjay.worker.routes import ROUTES, Reply
from scrubjay.worker.viewer.access import ROOT as VIEWER
from scrubjay.worker.viewer.site import Site

MAX_THREADS = 40
MAX_BODY_BYTES = 1_000_000
# A prompt may hold a paste of any size, and must still be answered.
LIMITS = {"/api/context/inject": 32_000_000}
# These are promised, and docs/http.md is made from them.
PUBLIC = {
    "/health": ("GET", "Replies `{status, pid, version}`. It is the only one that needs no token"),
    "/api/memory/{name}": ("POST", "Takes an [operation](operations.md)'s arguments, and gives its reply"),
    "/api/context/inject": (
        "POST",
        "Takes `{session, prompt?}`, and `project` or `directory`. Replies `{text, ids}`: recall for that prompt, "
        'or `""`. With no prompt, the briefing. Nothing is captured',
    ),
    "/api/events": ("GET", "[Server-sent events](#events), for the session in `?sessionId=` only"),
    MCP_PATH: ("POST", "[MCP](mcp.md#over-http)"),
}
STATUSES: dict[type[ScrubjayError], int] = {
    BadInput: 400,
    NotAllowed: 403,
    NotFound: 404,
    TooLarge: 413,
    StoreFailed: 503,
}
HTTP_FAULTS = {
    404: ("not_found", "There is no such route. Operations are at POST /api/memory/NAME."),
    405: ("wrong_method", "Use GET for /health and /api/events, and POST for all else."),
}
Answer = TypeVar("Answer")
Overrides = RootModel[dict[str, str]]


def make_app(service: Service, events: Events, on_request: Callable[[], None]) -> Starlette:
    threads = ThreadPoolExecutor(MAX_THREADS)

    async def run(handler: Callable[..., Answer], window: Service, *given: object, **named: str) -> Answer:
        on_request()
        return await asyncio.wrap_future(threads.submit(handler, window, *given, **named))

    async def serve(handler: Callable[..., Reply], request: Request) -> Response:
        window, body = service.in_window(overrides_of(request)), await body_of(request)
        # After the body, all that can come is word that the client has gone.
        leaving = asyncio.ensure_future(request.receive())
        window.is_abandoned = leaving.done
        try:
            reply = await run(handler, window, body, **request.path_params)
        finally:
            leaving.cancel()
        return Response(to_json(reply), media_type="application/json")

    site = Site(service, run, body_of)

    def sign_in(window: Service, _: bytes) -> Reply:
        if not window.for_api().is_for_a_person:
            raise NotAllowed.to("open the viewer")
        return {"path": site.access.link()}

    others: dict[str, Callable[..., Any]]
    others = {"/health": health, "/api/events": events.serve, MCP_PATH: McpEndpoint(service, run, MAX_BODY_BYTES)}
    routes = [
        Route(VIEWER + "/{path:path}", site.serve, methods=["GET", "POST"]),
        Route("/plugin/v1/sign-in", partial(serve, sign_in), methods=["POST"]),
        *(Route(path, endpoint, methods=[PUBLIC[path][0]]) for path, endpoint in others.items()),
        *(Route(path, partial(serve, handler), methods=["POST"]) for path, handler in ROUTES.items()),
    ]
    handlers = dict.fromkeys((ScrubjayError, HTTPException, ClientDisconnect, Exception), explain)
    return Starlette(routes=routes, exception_handlers=handlers)


async def health(_: Request) -> Response:
    return JSONResponse({"status": "ok", "pid": os.getpid(), "version": __version__})


def overrides_of(request: Request) -> dict[str, str]:
    try:
        return Overrides.model_validate_json(request.headers.get(OVERRIDES_HEADER, "{}")).root
    except ValidationError as error:
        raise BadInput(f"The {OVERRIDES_HEADER} header should be a JSON object of texts.") from error


async def body_of(request: Request) -> bytes:
    """Starlette's own limit answers in plain text, not in the form of our errors."""
    body, limit = bytearray(), LIMITS.get(request.scope["path"], MAX_BODY_BYTES)
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise TooLarge(f"The request is over the limit of {limit:,} bytes. Send less, or use `scrubjay import`.")
    return bytes(body)


async def explain(_: Request, error: Exception) -> Response:
    match error:
        case ScrubjayError():
            return refusal(STATUSES.get(type(error), 409), error.code, str(error))
        case HTTPException():
            return refusal(error.status_code, *HTTP_FAULTS[error.status_code])
        case ClientDisconnect():
            return refusal(400, "cut_off", "The request ended early. Send it again.")
    return refusal(500, "internal", f"scrubjay failed with {type(error).__name__}. See `scrubjay logs`, and report it.")
