"""Starting and stopping the worker, from outside it. Any number of callers may do so at once."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from scrubjay import release, system
from scrubjay.errors import ScrubjayError, WorkerDown
from scrubjay.home import Home
from scrubjay.opencode.installed import Installed, sites
from scrubjay.version import __version__
from scrubjay.worker import LOCK_TAKEN
from scrubjay.worker.client import Worker

MODULE = "scrubjay.worker"
# The very first start compiles the secret rules, which takes seconds even on a fast machine.
STARTING_SECONDS, SILENT_SECONDS, STOPPING_SECONDS = 40, 5, 8
PATIENCE_SECONDS = 55
MAX_LOG_BYTES = 1_000_000


def running(home: Home, seconds: float = 1) -> Worker | None:
    worker = Worker.listed(home)
    return worker if worker and psutil.pid_exists(worker.pid) and worker.answers(seconds) else None


def start(home: Home) -> Worker:
    """Returns once a worker answers. One that is older, or holds the lock and stays silent, is replaced."""
    home.create()
    child, deadline = None, time.monotonic() + PATIENCE_SECONDS
    logged = log_size(home)
    first_seen: dict[tuple[int, bool], float] = {}
    while time.monotonic() < deadline:
        if (worker := running(home)) and release.is_older(worker.version) and (process := as_worker(home, worker.pid)):
            end(process, STOPPING_SECONDS)
        elif worker:
            settle(child, worker)
            return worker
        if child and child.poll() not in (None, LOCK_TAKEN) and child.returncode > 0:
            raise WorkerDown(f"The worker could not start. {last_line(home, logged)}")
        if process := holder(home):
            was_up = (listed := Worker.listed(home)) is not None and listed.pid == process.pid
            silent = time.monotonic() - first_seen.setdefault((process.pid, was_up), time.monotonic())
            if silent > (SILENT_SECONDS if was_up else STARTING_SECONDS):
                end(process, patience=0)
        elif child is None or child.returncode is not None:
            child = spawn(home)
        time.sleep(0.025)
    raise WorkerDown(f"No worker answered within {PATIENCE_SECONDS} s. See {home.log}.")


def stop(home: Home) -> bool:
    """Whether there was one."""
    if process := holder(home):
        end(process, STOPPING_SECONDS)
        if (listed := Worker.listed(home)) and listed.pid == process.pid:
            home.worker.unlink(missing_ok=True)
    return process is not None


def refuse_downgrade(home: Home) -> None:
    """For `init`. Only another installation counts: if this one was downgraded, the user has chosen so."""
    others = [(each.version, each.python) for each in map(Installed.read, sites(home)) if each]
    if (listed := Worker.listed(home)) and (process := as_worker(home, listed.pid)):
        with suppress(psutil.Error):
            others.append((listed.version, process.cmdline()[0]))
    for version, python in others:
        if release.is_newer(version) and python != sys.executable and os.access(python, os.X_OK):
            raise ScrubjayError(
                f"scrubjay {version} is in use, from {python}, and this one is {__version__}. "
                "Upgrade this one. Or, to go back to it, run `scrubjay uninstall` first, which keeps your memory."
            )


@contextmanager
def kept_out(home: Home) -> Iterator[None]:
    """Stops the worker, and holds its lock so that an open OpenCode cannot start another."""
    from filelock import FileLock, Timeout

    home.create()
    lock, deadline = FileLock(home.lock, timeout=0.2, mode=0o600), time.monotonic() + PATIENCE_SECONDS
    while not lock.is_locked:
        if time.monotonic() > deadline:
            raise WorkerDown(f"Something is holding {home.lock}. Close OpenCode, run `scrubjay stop`, and try again.")
        stop(home)
        with suppress(Timeout):
            lock.acquire()
    try:
        yield
    finally:
        lock.release()


def holder(home: Home) -> psutil.Process | None:
    with suppress(OSError, ValueError):
        if process := as_worker(home, int(home.pid.read_text())):
            return process
    return as_worker(home, listed.pid) if (listed := Worker.listed(home)) else None


def as_worker(home: Home, pid: int) -> psutil.Process | None:
    """Checked by its command line: after a crash, the id may have gone to any other program."""
    with suppress(OSError, ValueError, OverflowError, psutil.Error):
        process = psutil.Process(pid)
        module, folder = process.cmdline()[-2:]
        if module == MODULE and home.path.samefile(folder):
            return process
    return None


def spawn(home: Home) -> subprocess.Popen[bytes]:
    overgrown = log_size(home) > MAX_LOG_BYTES
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | (os.O_TRUNC if overgrown else 0)
    # -P and -E keep the folder and the PYTHONPATH of the user's own project from shadowing our imports.
    command = [sys.executable, "-P", "-E", "-m", MODULE, str(home.path)]
    try:
        with os.fdopen(os.open(home.log, flags, 0o600), "ab") as log:
            return system.detach(command, home.path, log)
    except OSError as error:
        raise WorkerDown(f"The worker could not start: {error}. Check that you can write to {home.log}.") from error


def settle(child: subprocess.Popen[bytes] | None, worker: Worker) -> None:
    """A child that lost the race must be gone before we return, or it could take the lock after a `stop`."""
    with suppress(psutil.Error, subprocess.TimeoutExpired):
        # In a virtual environment on Windows, the child is a launcher and the worker is its child.
        if child and child.pid not in (worker.pid, psutil.Process(worker.pid).ppid()):
            child.wait(STOPPING_SECONDS)


def end(process: psutil.Process, patience: float) -> None:
    with suppress(psutil.NoSuchProcess):
        process.terminate()
        if not has_gone(process, patience):
            process.kill()
            has_gone(process, STOPPING_SECONDS)


def has_gone(process: psutil.Process, seconds: float) -> bool:
    """In a container, nothing may ever collect the zombie."""
    deadline = time.monotonic() + seconds
    while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def log_size(home: Home) -> int:
    with suppress(OSError):
        return home.log.stat().st_size
    return 0


def last_line(home: Home, size_before: int) -> str:
    """On a full disk the worker can write nothing, and an older line would mislead."""
    lines = home.log.read_text(encoding="utf-8", errors="replace").splitlines() if log_size(home) != size_before else []
    return lines[-1] if lines else f"It wrote nothing to {home.log}. Check that its disk has room."
