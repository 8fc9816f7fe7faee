"""Hubs as `scrubjay serve` runs them."""

import subprocess
import sys
from pathlib import Path


class Replica:
    def __init__(self, database: str | None, log: Path, *options: str) -> None:
        self._options, self.log, self.port = [*options, *(["--database", database] if database else [])], log, 0

    def start(self) -> "Replica":
        """Again on the same port."""
        command = [sys.executable, "-m", "scrubjay", "serve", "--port", str(self.port), *self._options]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True)
        assert self.process.stdout
        with self.process.stdout as said:
            self.url = (said.readline().split() or [""])[-1]
        assert self.url, self.log.read_text()
        self.port = int(self.url.rpartition(":")[2])
        return self

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def __enter__(self) -> "Replica":
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.kill()
