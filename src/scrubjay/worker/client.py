"""Calls the worker. With http.client, which loads fast and never goes through a proxy."""

import http.client
import json
import os
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from scrubjay.errors import BadInput, NotAllowed, NotFound, ScrubjayError, TooLarge, WorkerDown
from scrubjay.home import Home

OVERRIDES_HEADER = "Scrubjay-Overrides"
PREFIXES = ("SCRUBJAY_", "MEMPALACE_")
SECRETS = ("SCRUBJAY_SERVER_TOKEN", "SCRUBJAY_HUB_DATABASE")
SECONDS = 60
ERRORS = {each.code: each for each in (BadInput, NotAllowed, NotFound, TooLarge)}


@dataclass(frozen=True)
class Worker:
    pid: int
    host: str
    port: int
    token: str
    version: str

    @classmethod
    def listed(cls, home: Home) -> "Worker | None":
        """As worker.json has it. It may be gone since."""
        try:
            found = json.loads(home.worker.read_bytes())
            host = str(found.get("host", "127.0.0.1"))
            return cls(int(found["pid"]), host, int(found["port"]), str(found["token"]), str(found["version"]))
        except (OSError, ValueError, OverflowError, LookupError, TypeError, AttributeError):
            return None

    def answers(self, seconds: float) -> bool:
        """Another program, or another user's worker, may have the port by now."""
        try:
            return bool(self._send("GET", "/health", None, {}, seconds).get("pid") == self.pid)
        except (ScrubjayError, LookupError, TypeError, AttributeError):
            return False

    @property
    def url(self) -> str:
        return f"http://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"

    def call(self, operation: str, **arguments: Any) -> Any:
        return self.post(f"/api/memory/{operation}", arguments)

    def post(self, path: str, body: dict[str, Any]) -> Any:
        overrides = {
            name: value for name, value in os.environ.items() if name.startswith(PREFIXES) and name not in SECRETS
        }
        headers = {"Authorization": f"Bearer {self.token}", OVERRIDES_HEADER: json.dumps(overrides)}
        return self._send("POST", path, json.dumps(body, ensure_ascii=False).encode(errors="replace"), headers, SECONDS)

    def _send(self, method: str, path: str, body: bytes | None, headers: dict[str, str], seconds: float) -> Any:
        try:
            with closing(http.client.HTTPConnection(self.host, self.port, timeout=seconds)) as connection:
                connection.request(method, path, body, {"Content-Type": "application/json", **headers})
                response = connection.getresponse()
                reply = json.loads(response.read())
        except (OSError, ValueError, OverflowError, http.client.HTTPException) as error:
            raise WorkerDown(f"The worker on port {self.port} did not answer. Run `scrubjay start`.") from error
        if response.status != 200:
            raise ERRORS.get(reply["error"]["code"], ScrubjayError)(reply["error"]["message"])
        return reply
