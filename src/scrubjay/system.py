"""What differs between Linux, macOS and Windows."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, NoReturn

if sys.platform == "win32":
    # A worker has no console, so each child would otherwise flash one up.
    HIDDEN: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}
    DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    HIDDEN: dict[str, Any] = {}
    DETACHED: dict[str, Any] = {"start_new_session": True}


def detach(command: Sequence[str], folder: Path, log: IO[bytes]) -> subprocess.Popen[bytes]:
    """Start a process that outlives this one and its terminal."""
    return subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **DETACHED)


def become(program: str, arguments: Sequence[str]) -> NoReturn:
    """Hand the terminal over to another program, and end as it ends."""
    sys.stdout.flush()
    if sys.platform == "win32":
        sys.exit(subprocess.call([program, *arguments]))
    # Python ignores these, and a program would pass that on to every command that it runs.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(program, [program, *arguments])


def listen(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    listener = socket.create_server((address, port), family=family)
    # Connections inherit this. Without it, a reply on a kept-alive connection waits 40 ms between head and body.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
