"""The hub's routes. A replica keeps nothing of its own but its counters."""

import logging
import math
import time
from collections.abc import Callable
from typing import Any, TypeVar

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Histogram, generate_latest
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from scrubjay.errors import HistoryUnknown, StoreFailed
from scrubjay.hub.database import Database
from scrubjay.hub.log import Log
from scrubjay.hub.tokens import PREFIX, Token, Tokens
from scrubjay.hub.wire import MAX_BODY_BYTES, PULL, PUSH, Member, Pull, Push
from scrubjay.settings import explain
from scrubjay.version import __version__

log = logging.getLogger(__name__)
Asked = TypeVar("Asked", bound=BaseModel)

HEALTH, METRICS = "/health", "/metrics"
METHODS = {HEALTH: "GET", METRICS: "GET", PUSH: "POST", PULL: "POST"}


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str, headers: dict[str, str] | None = None) -> None:
        self.response = JSONResponse({"error": {"code": code, "message": message}}, status, headers)


class Allowance:
    """Each token has a minute's requests in hand, and earns them back evenly."""

    def __init__(self, per_minute: int) -> None:
        self._each, self._busy_until = 60 / per_minute, dict[str, float]()

    def spend(self, token: str) -> None:
        until = max(self._busy_until.get(token, 0), now := time.monotonic()) + self._each
        if (wait := until - now - 60) > 0.001:
            headers = {"Retry-After": str(math.ceil(wait))}
            raise Refusal(429, "too_many", "This token has made too many requests. Wait, and try again.", headers)
        self._busy_until[token] = until


class Hub:
    def __init__(self, database: Database, per_minute: int) -> None:
        self._database, self._log, self._tokens = database, Log(database), Tokens(database)
        self._allowance, self._metrics = Allowance(per_minute), CollectorRegistry()
        named: dict[str, Any] = {"namespace": "scrubjay_hub", "registry": self._metrics}
        self._requests = Counter("requests", "Requests answered.", ["route", "status"], **named)
        self._seconds = Histogram("request_seconds", "Time to answer.", ["route"], **named)
        self._changes = Counter("changes", "Changes taken, stale or refused, and entries pulled.", ["outcome"], **named)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, began = Request(scope, receive), time.perf_counter()
        # Any other path is the caller's own text, and is kept out of logs and metrics.
        route = scope["path"] if scope["path"] in METHODS else "other"
        try:
            response = await self._answer(request, route)
        except Exception as error:  # noqa: BLE001 - it is answered, and logged without its message
            response = refusal_for(error).response
        self._requests.labels(route, response.status_code).inc()
        self._seconds.labels(route).observe(seconds := time.perf_counter() - began)
        if route not in (HEALTH, METRICS) or response.status_code != 200:
            log.info("%s %d %.0f ms token=%s", route, response.status_code, seconds * 1000, scope.get("token", "-"))
        await response(scope, receive, send)

    async def _answer(self, request: Request, route: str) -> Response:
        if route == HEALTH:
            return await run_in_threadpool(self._health)
        token = await self._token_of(request)
        self._allowance.spend(token.id)
        if "origin" in request.headers:
            raise Refusal(403, "foreign_origin", "Web pages may not call the hub. Send no Origin.")
        if METHODS.get(route) != request.method:
            raise Refusal(404, "not_found", f"There is no such route. Use POST {PUSH}, POST {PULL} or GET {METRICS}.")
        if route == METRICS:
            return Response(generate_latest(self._metrics), media_type=CONTENT_TYPE_LATEST)
        handler: Callable[[Member, bytes], str] = self._push if route == PUSH else self._pull
        reply = await run_in_threadpool(handler, token.member, await body_of(request))
        return Response(reply, media_type="application/json")

    def _health(self) -> Response:
        with self._database.reading() as db:
            db.rows("select 1 from migration")
        return JSONResponse({"status": "ok", "version": __version__})

    async def _token_of(self, request: Request) -> Token:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        is_ours = scheme.lower() == "bearer" and secret.startswith(PREFIX)
        token = await run_in_threadpool(self._tokens.find, secret) if is_ours else None
        request.scope["token"] = token.id if token else "-"
        if token is None or token.revoked_at:
            code, said = ("revoked", "The token is revoked") if token else ("unauthorized", "The token is not known")
            remedy = "Send `Authorization: Bearer TOKEN`, with one from `scrubjay token add`."
            raise Refusal(401, code, f"{said}. {remedy}", {"WWW-Authenticate": "Bearer"})
        return token

    def _push(self, member: Member, body: bytes) -> str:
        pushed = self._log.push(member, read(Push, body))
        for each in pushed.outcomes:
            self._changes.labels("taken" if each.seq else "refused" if each.refused else "stale").inc()
        return pushed.model_dump_json(exclude_none=True)

    def _pull(self, member: Member, body: bytes) -> str:
        pulled = self._log.pull(member, read(Pull, body))
        self._changes.labels("pulled").inc(len(pulled.entries))
        return pulled.model_dump_json(exclude_defaults=True)


def read(model: type[Asked], body: bytes) -> Asked:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        raise Refusal(400, "bad_input", f"{explain(error)[:500]}. Use `scrubjay sync`.") from error


async def body_of(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise Refusal(413, "too_large", f"The request is over {MAX_BODY_BYTES:,} bytes. Send fewer changes.")
    return bytes(body)


def refusal_for(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case HistoryUnknown():
            return Refusal(409, error.code, str(error))
        case ClientDisconnect():
            return Refusal(400, "cut_off", "The request ended early. Send it again.")
        case StoreFailed():
            log.warning("%s", error)
            return Refusal(503, error.code, "The hub cannot use its database. Try again later.")
    log.error("A request failed", exc_info=error)
    return Refusal(500, "fault", "A fault in the hub itself. Its log says where.")
