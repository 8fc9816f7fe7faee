import ipaddress
import logging

import uvicorn

from scrubjay import logs, system
from scrubjay.errors import BadInput
from scrubjay.hub.app import Hub, log
from scrubjay.hub.database import Database

GRACE_SECONDS = 10


def serve(database: Database, host: str, port: int, per_minute: int) -> None:
    """Until it is told to stop."""
    try:
        address = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
        listener = system.listen(str(address), port)
    except (OSError, ValueError, OverflowError) as error:
        raise BadInput(f"Cannot listen on {host}, port {port}: {error}. Choose another --host or --port.") from error
    logs.begin()
    log.setLevel(logging.INFO)
    shown = f"[{address}]" if address.version == 6 else address
    print(f"The hub is at http://{shown}:{listener.getsockname()[1]}", flush=True)
    if not address.is_loopback:
        log.warning("It speaks plain HTTP. Let members reach it only through a proxy with TLS.")
    config = uvicorn.Config(
        Hub(database, per_minute),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    uvicorn.Server(config).run([listener])
