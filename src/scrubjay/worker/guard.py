import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from scrubjay.worker.viewer.access import ROOT as VIEWER

MCP_PATH = "/mcp"


def refusal(status: int, code: str, message: str) -> JSONResponse:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return JSONResponse({"error": {"code": code, "message": message}}, status, headers)


class Guard:
    """Any web page can send to a local port, and any user of the machine can connect to one."""

    def __init__(self, app: ASGIApp, token: str, mcp_key: str | None, bind: str) -> None:
        """The key outlasts the worker, so that a client's config can hold it. It gives only a model's rights."""
        self._app, self._token, self._mcp_key = app, token, mcp_key
        self._loopback_only = ipaddress.ip_address(bind).is_loopback

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._check(Headers(scope=scope), scope["path"]) or self._app)(scope, receive, send)

    def _check(self, headers: Headers, path: str) -> JSONResponse | None:
        host = headers.get("host", "")
        if not self._is_ours(host):
            return refusal(403, "foreign_host", "Address the worker as 127.0.0.1 or localhost.")
        if headers.get("origin") not in (None, f"http://{host}"):
            return refusal(403, "foreign_origin", "Pages from other sites may not call the worker. Send no Origin.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        keys = filter(None, [self._token, self._mcp_key if path == MCP_PATH else None])
        is_known = scheme.lower() == "bearer" and any(hmac.compare_digest(token.encode(), key.encode()) for key in keys)
        # The viewer has a cookie of its own, which opens nothing else.
        if not (is_known or path == "/health" or f"{path}/".startswith(f"{VIEWER}/")):
            return refusal(401, "unauthorized", "Send `Authorization: Bearer TOKEN`, with the token in worker.json.")
        return None

    def _is_ours(self, host: str) -> bool:
        """A site can point its own name at this machine, but it cannot be served from a bare address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name == "localhost" or ipaddress.ip_address(name).is_loopback or not self._loopback_only
        except ValueError:
            return False
