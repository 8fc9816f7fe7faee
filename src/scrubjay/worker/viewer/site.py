"""The viewer's door: who may come in, and what a browser is allowed to do with a page."""

from collections.abc import Awaitable, Callable
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from scrubjay.errors import ScrubjayError
from scrubjay.service import Service
from scrubjay.worker.viewer.access import ROOT, Access

POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Content-Security-Policy": POLICY,
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, a browser would not say where a form came from.
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    # Or the browser's cache would keep what has been erased.
    "Cache-Control": "no-store",
}
STATIC = {"static/viewer.css": "text/css", "static/viewer.js": "text/javascript", "static/jay.svg": "image/svg+xml"}
SIGNED_OUT = "Run `scrubjay view` to sign in. Each link works once, and a restart of the worker signs you out."
FOREIGN = "That form did not come from the viewer, so nothing was changed."
MARK = "Scrubjay-Mark"


class Site:
    def __init__(
        self, service: Service, run: Callable[..., Awaitable[Any]], body_of: Callable[[Request], Awaitable[bytes]]
    ) -> None:
        self._service, self._run, self._body_of, self.access = service, run, body_of, Access()

    async def serve(self, request: Request) -> Response:
        response = await self._respond(request, request.path_params.get("path", ""))
        response.headers.update(HEADERS)
        return response

    async def _respond(self, request: Request, path: str) -> Response:
        # A cookie goes to every port of a host, so each worker has its own name for it.
        name, given = f"scrubjay-{request.url.port}", dict(request.query_params)
        if path in STATIC:
            return Response(files(__package__).joinpath(path).read_bytes(), media_type=STATIC[path])
        if path == "sign-in" and request.method == "GET" and (cookie := self.access.redeem(given.get("key", ""))):
            response: Response = RedirectResponse(f"{ROOT}/", 303)
            # A redirect would count as coming from that site too, and so would go without the cookie.
            if request.headers.get("sec-fetch-site") == "cross-site":
                response = notice(200, "Signing in", "One moment.")
                response.headers["Refresh"] = f"0; url={ROOT}/"
            response.set_cookie(name, cookie, path=ROOT, httponly=True, samesite="strict")
            return response
        if not self.access.admits(request.cookies.get(name, "")):
            return notice(401, "Signed out", SIGNED_OUT)
        if path == "sign-in":
            return RedirectResponse(f"{ROOT}/", 303)
        form = None
        if request.method == "POST":
            # To a strict cookie, another port of this machine is the same site. The guard has refused any other origin.
            if "origin" not in request.headers:
                return notice(403, "Refused", FOREIGN)
            try:
                form = dict(parse_qsl((await self._body_of(request)).decode(errors="replace"), keep_blank_values=True))
            except ScrubjayError as error:
                return notice(413, "Too large", str(error))
        page: Response = await self._run(respond, self._service, path, given, form, request.headers.get(MARK))
        return page


def respond(
    service: Service, path: str, given: dict[str, str], form: dict[str, str] | None, mark: str | None
) -> Response:
    # Here, so that a worker that is never viewed does not load the templates.
    from scrubjay.worker.viewer import rendering

    return rendering.respond(service, path, given, form, mark)


def notice(status: int, title: str, message: str) -> Response:
    from scrubjay.worker.viewer.rendering import render

    return HTMLResponse(render("bare", title=title, message=message), status)
