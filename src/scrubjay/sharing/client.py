import os
import time
from typing import TypeVar
from urllib.parse import urlsplit

import httpx2
from pydantic import BaseModel, ValidationError

from scrubjay import remote
from scrubjay.errors import HistoryUnknown, SyncFailed
from scrubjay.home import Home
from scrubjay.hub.wire import PULL, PUSH, Pull, Pulled, Push, Pushed
from scrubjay.privacy import key_of
from scrubjay.settings import Settings

Reply = TypeVar("Reply", bound=BaseModel)

TOKEN_VARIABLE = "SCRUBJAY_SERVER_TOKEN"
CONNECT_SECONDS, REPLY_SECONDS, TRIES, MAX_WAIT_SECONDS = 5, 60, 5, 60
LATER = "Memory works meanwhile, and catches up by itself."


class Client:
    def __init__(self, settings: Settings, home: Home, seconds: float = REPLY_SECONDS) -> None:
        if not (url := settings.server_url):
            raise SyncFailed(f"No hub is set. Put its address in {home.settings}, as serverUrl.")
        parts = urlsplit(url)
        self.host = parts.netloc.rpartition("@")[2]
        if parts.scheme == "http" and not (remote.is_local(url) or settings.server_allow_http):
            raise SyncFailed(
                f"The token is not sent to {self.host} over plain HTTP. Use https://, or set serverAllowHttp to insist."
            )
        token, self._where = token_of(settings, home)
        # A name and password in the address would take the token's place.
        self._url = parts._replace(netloc=self.host, query="", fragment="").geturl().rstrip("/")
        self.door = key_of(self._url, token).hex()
        self._http = httpx2.Client(
            headers={"Authorization": f"Bearer {token}", "Content-Type": "application/json"},
            timeout=httpx2.Timeout(seconds, connect=CONNECT_SECONDS),
            # Not `trust_env`, which would drop SSL_CERT_FILE along with the proxies.
            transport=httpx2.HTTPTransport() if remote.is_local(url) else None,
        )

    def close(self) -> None:
        self._http.close()

    def pull(self, asked: Pull) -> Pulled:
        return self._ask(PULL, asked, Pulled)

    def push(self, asked: Push) -> Pushed:
        if len((pushed := self._ask(PUSH, asked, Pushed)).outcomes) != len(asked.changes):
            raise SyncFailed(f"{self.host} did not answer for every change. Check that serverUrl is a scrubjay hub.")
        return pushed

    def _ask(self, path: str, asked: BaseModel, reply: type[Reply]) -> Reply:
        body = asked.model_dump_json(exclude_defaults=True)
        for _ in range(TRIES):
            if (response := self._post(path, body)).status_code != 429:
                break
            wait = response.headers.get("Retry-After", "")
            time.sleep(min(int(wait), MAX_WAIT_SECONDS) if wait.isdecimal() else 1)
        if response.status_code != 200:
            raise self._fault(response)
        try:
            return reply.model_validate_json(response.content)
        except ValidationError as error:
            raise SyncFailed(f"{self.host} does not answer as a scrubjay hub does. Check serverUrl.") from error

    def _post(self, path: str, body: str) -> httpx2.Response:
        """A redirect is not followed, so the token goes nowhere else."""
        try:
            return self._http.post(self._url + path, content=body)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            if "CERTIFICATE" in str(error).upper():
                remedy = "Add its authority to this system's certificates, or name their file in SSL_CERT_FILE."
                raise SyncFailed(f"The certificate of {self.host} is not trusted. {remedy}") from error
            raise SyncFailed(f"The hub at {self.host} cannot be reached ({type(error).__name__}). {LATER}") from error

    def _fault(self, response: httpx2.Response) -> SyncFailed:
        status = response.status_code
        if status == 409 and HistoryUnknown.code in response.text:
            return HistoryUnknown(f"The hub at {self.host} keeps losing its history. Do its replicas share a database?")
        if status == 401:
            verdict = "has been revoked" if '"revoked"' in response.text else "is not one that it knows"
            return SyncFailed(
                f"The hub at {self.host} answered 401: the token in {self._where} {verdict}. "
                "Ask whoever runs it for one from `scrubjay token add`."
            )
        remedies = {413: "Let its proxy pass bodies of 16 MB.", 429: LATER}
        remedy = remedies.get(status, LATER if status >= 500 else "Check that serverUrl is a scrubjay hub's address.")
        return SyncFailed(f"The hub at {self.host} answered {status}. {remedy}")


def token_of(settings: Settings, home: Home) -> tuple[str, str]:
    """And where it was found. Other tools keep a whole header in their variable."""
    variables = [*filter(None, [settings.auth_header_env]), TOKEN_VARIABLE]
    places = [(os.environ.get(name, ""), name) for name in variables]
    for text, where in [*places, (remote.read_key(home.hub_key, None, ""), str(home.hub_key))]:
        if text is None or not text.isascii() or not text.strip().isprintable():
            raise SyncFailed(f"The token in {where} should be one line of plain ASCII. Paste it again.")
        if words := text.strip().strip("\"'").split():
            return words[-1], where
    raise SyncFailed(f"serverUrl is set, but there is no token. Put it in {home.hub_key}, or in {variables[0]}.")
