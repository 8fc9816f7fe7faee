"""The worker's process. Whoever gets the lock is the worker; the rest leave before they have loaded anything."""

import os
import sys
from pathlib import Path

from filelock import FileLock, Timeout

from scrubjay import logs
from scrubjay.errors import ScrubjayError
from scrubjay.home import Home, write_atomically
from scrubjay.scanner import warming_up
from scrubjay.worker import LOCK_TAKEN, STARTED_BY


def main(home: Home) -> int:
    os.umask(0o077)
    # More threads would only spin: the products here are small.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    logs.begin()
    try:
        with FileLock(home.lock, timeout=0, mode=0o600):
            # Left by a worker that was killed. Clients would keep trying its port, which may be anyone's by now.
            home.worker.unlink(missing_ok=True)
            write_atomically(home.pid, str(os.getpid()))
            check_wanted()
            run(home)
    except Timeout:
        return LOCK_TAKEN
    except ScrubjayError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        print(f"{error}. Check that you can write to {home.path}, and that its disk has room.", file=sys.stderr)
        return 1
    return 0


def check_wanted() -> None:
    """A start may be under way during `uninstall`. That stops whoever has written its pid, and the rest end here."""
    if (plugin := os.environ.get(STARTED_BY)) and not Path(plugin).exists():
        raise ScrubjayError("The plugin has been uninstalled. To have it back, run `scrubjay init`.")


def run(home: Home) -> None:
    with warming_up():
        from scrubjay.worker.server import serve
    serve(home)


if __name__ == "__main__":
    sys.exit(main(Home(sys.argv[1])))
