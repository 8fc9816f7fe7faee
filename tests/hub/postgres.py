"""A real PostgreSQL on loopback. It refuses root, so root runs it as `nobody`."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


def programs() -> Path | None:
    """Debian keeps them off the PATH."""
    found = [
        *map(Path, filter(None, [shutil.which("initdb")])),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")),
    ]
    return found[0].resolve().parent if found else None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Postgres:
    def __init__(self, folder: Path) -> None:
        if not (found := programs()):
            raise RuntimeError("PostgreSQL is not installed. Run `python3 scripts/check.py`.")
        self.programs, self.data, self.port, self._made = found, folder / "data", free_port(), 0
        self._as: dict[str, Any] = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            self._as |= {"user": "nobody", "extra_groups": []}
        options = "--no-sync", "--auth=trust", "--username=hub", "--encoding=UTF8", "--no-locale"
        subprocess.run([found / "initdb", *options, self.data], check=True, **self._as)

    def start(self) -> None:
        import psycopg

        options = "-p", str(self.port), "-h", "127.0.0.1", "-k", ""
        self._server = subprocess.Popen([self.programs / "postgres", "-D", self.data, *options], **self._as)
        while self._server.poll() is None:
            with suppress(psycopg.OperationalError):
                return psycopg.connect(self.url("postgres")).close()
            time.sleep(0.05)
        raise RuntimeError("PostgreSQL did not start.")

    def kill(self) -> None:
        """As a power cut would: no process of it gets to tidy up."""
        import psutil

        if self._server.poll() is None:
            (server := psutil.Process(self._server.pid)).suspend()
            for process in (family := [*server.children(), server]):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self._server.wait()
            while any(map(is_alive, family)):
                time.sleep(0.01)

    def stop(self) -> None:
        """It frees its shared memory only if it is asked to end."""
        if self._server.poll() is not None:
            self.start()
        subprocess.run([self.programs / "pg_ctl", "stop", "-m", "immediate", "-D", self.data], **self._as)
        self._server.wait()

    def url(self, database: str) -> str:
        return f"postgresql://hub@127.0.0.1:{self.port}/{database}"

    def new_database(self, template: str = "template1") -> str:
        import psycopg

        self._made += 1
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"create database hub{self._made} template {template}".encode())
        return self.url(f"hub{self._made}")


def is_alive(process: Any) -> bool:
    import psutil

    with suppress(psutil.NoSuchProcess):
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    return False


@contextmanager
def postgres() -> Iterator[Postgres]:
    with tempfile.TemporaryDirectory() as folder:
        (server := Postgres(Path(folder))).start()
        try:
            yield server
        finally:
            server.stop()
