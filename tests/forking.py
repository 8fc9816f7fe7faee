"""Starts a real worker for each line that it reads. Forking spares each the seconds that its imports take."""

import os
import sys

import scrubjay.worker.server  # noqa: F401
from scrubjay.home import Home
from scrubjay.scanner import scanner
from scrubjay.worker.__main__ import main

scanner()
for _ in sys.stdin:
    if not (pid := os.fork()):
        os.setsid()
        os._exit(main(Home()))
    print(pid, flush=True)
    os.waitpid(pid, 0)
