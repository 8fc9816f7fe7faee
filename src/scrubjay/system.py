"""What differs between Linux, macOS and Windows."""

import os
import re
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NoReturn

if sys.platform == "win32":
    # A worker has no console, so each child would otherwise flash one up.
    HIDDEN: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}
    DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    LOWEST_PRIORITY = subprocess.IDLE_PRIORITY_CLASS
else:
    HIDDEN: dict[str, Any] = {}
    DETACHED: dict[str, Any] = {"start_new_session": True}
    LOWEST_PRIORITY = 19

NETWORK_SYSTEMS = re.compile(
    r"(fuse\.)?(nfs\d?|cifs|smb\w*|afpfs|webdav|davfs\d?|sshfs|9p|drvfs|vboxsf|vmhgfs-fuse|prl_fs|afs|ncpfs"
    r"|ceph(-fuse)?|glusterfs|lustre|gpfs|beegfs|juicefs|rclone|s3fs|gcsfuse|gvfsd-fuse)"
)
DRIVE_REMOTE = 4
DISK_SECONDS = 2


def detach(command: Sequence[str], folder: Path, log: IO[bytes]) -> subprocess.Popen[bytes]:
    """Start a process that outlives this one and its terminal."""
    # glibc would give each thread a heap of its own, and keep what each has freed: some 20 MB more in a large store.
    environ = {"MALLOC_ARENA_MAX": "2", **os.environ}
    return subprocess.Popen(
        command, cwd=folder, env=environ, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **DETACHED
    )


def give_back_memory() -> None:
    """Left to itself, glibc returns only what is free at the very end of its heap."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)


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


def open_to_others(path: Path) -> bool:
    """Whether its mode gives anyone but its owner any right. On Windows a mode says nothing of that."""
    with suppress(OSError):
        return sys.platform != "win32" and bool(path.stat().st_mode & 0o077)
    return False


def is_remote(path: Path) -> bool:
    """Whether it is, or would be, on a network disk, where SQLite's locks cannot be trusted."""
    # Following links on a server that has gone away blocks for good, and no local disk does that.
    resolved: list[str] = []
    thread = threading.Thread(target=lambda: resolved.append(os.path.realpath(path)), daemon=True)
    thread.start()
    thread.join(DISK_SECONDS)
    return not resolved or _is_remote(Path(resolved[0]))


def _is_remote(path: Path) -> bool:
    if sys.platform == "win32":
        import ctypes

        drive = path.drive.removeprefix("\\\\?\\")
        return not drive.endswith(":") or ctypes.windll.kernel32.GetDriveTypeW(f"{drive}\\") == DRIVE_REMOTE
    import psutil

    with suppress(OSError):
        return is_on_network_mount(path, {each.mountpoint: each.fstype for each in psutil.disk_partitions(all=True)})
    return False


def is_on_network_mount(path: Path, systems: Mapping[str, str]) -> bool:
    """`systems` has the type of file system at each mount point."""
    nearest = next((systems[str(folder)] for folder in (path, *path.parents) if str(folder) in systems), "")
    return NETWORK_SYSTEMS.fullmatch(nearest) is not None
