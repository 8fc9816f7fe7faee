import errno
import ipaddress
import json
import logging
import os
import secrets
import socket
import time
from contextlib import suppress

import uvicorn

from scrubjay import release, system
from scrubjay.errors import BadSettings, StoreFailed
from scrubjay.home import Home, write_atomically
from scrubjay.opencode.install import refresh_plugin
from scrubjay.scanner import scanner
from scrubjay.service import Service
from scrubjay.settings import WORKER_VARIABLES, Settings, pick
from scrubjay.version import __version__
from scrubjay.worker.app import make_app
from scrubjay.worker.client import Worker
from scrubjay.worker.events import Events
from scrubjay.worker.guard import Guard

log = logging.getLogger(__name__)

IDLE_SECONDS = 30 * 60


class Server(uvicorn.Server):
    def __init__(self, home: Home, service: Service, idle_seconds: float) -> None:
        self._home, self._service, self._idle_seconds = home, service, idle_seconds
        self._token, self._bind = secrets.token_urlsafe(32), service.settings.worker_bind
        self._on_disk: str | None = __version__
        self._touch()
        self._events = Events(service.activity)
        app = Guard(make_app(service, self._events, self._touch), self._token, mcp_key(home), self._bind)
        super().__init__(
            uvicorn.Config(
                app,
                lifespan="off",
                ws="none",
                proxy_headers=False,
                log_config=None,
                access_log=False,
                timeout_graceful_shutdown=2,
            )
        )

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        port = self.servers[0].sockets[0].getsockname()[1]
        listing = Worker(os.getpid(), reachable(self._bind), port, self._token, __version__)
        write_atomically(self._home.worker, json.dumps(vars(listing)))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self._is_listed():
            self._home.worker.unlink(missing_ok=True)
        self._events.close()
        await super().shutdown(sockets)
        # Here, because uvicorn then raises the signal that stopped it again.
        self._service.close()

    async def on_tick(self, counter: int) -> bool:
        if self._service.busy:
            self._touch()
        idle = time.monotonic() - self._active_at > self._idle_seconds
        # Without worker.json no client can find this worker, and it would only keep the lock from another.
        lost = counter % 10 == 0 and (self._service.is_replaced or not self._is_listed())
        replaced = counter % 10 == 0 and self._is_replaced()
        return await super().on_tick(counter) or idle or lost or replaced

    def _is_replaced(self) -> bool:
        """By another version on disk. Only at the second sight of it, so that pip has time to finish."""
        before, self._on_disk = self._on_disk, release.on_disk()
        return self._on_disk == before and before not in (None, __version__)

    def _is_listed(self) -> bool:
        """If home was deleted and made anew, the file is another worker's."""
        return (listed := Worker.listed(self._home)) is not None and listed.token == self._token

    def _touch(self) -> None:
        self._active_at = time.monotonic()


def serve(home: Home, idle_seconds: float = IDLE_SECONDS) -> None:
    service = Service(home, pick(os.environ, WORKER_VARIABLES))
    listener = listen(service.settings)
    service.start()
    try:
        refresh_plugin(home)
    except StoreFailed as error:
        log.warning("The plugin was not upgraded. %s", error)
    # Nothing can be saved or searched before this is done, so answering sooner would only seem faster.
    scanner()
    Server(home, service, idle_seconds).run([listener])


def mcp_key(home: Home) -> str | None:
    """A worker can do without, as on a full disk."""
    with suppress(OSError, UnicodeError):
        if not home.mcp_key.exists():
            write_atomically(home.mcp_key, secrets.token_urlsafe(32))
        return home.mcp_key.read_text("utf-8-sig").strip()
    return None


def listen(settings: Settings) -> socket.socket:
    try:
        return system.listen(settings.worker_bind, settings.worker_port)
    except OSError as error:
        if settings.worker_port and error.errno in (errno.EADDRINUSE, errno.EACCES):
            return listen(settings.model_copy(update={"worker_port": 0}))
        raise BadSettings(f"Cannot listen on {settings.worker_bind}: {error.strerror}. Change workerBind.") from error


def reachable(bind: str) -> str:
    address = ipaddress.ip_address(bind)
    return bind if not address.is_unspecified else "127.0.0.1" if address.version == 4 else "::1"
