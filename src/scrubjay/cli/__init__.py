"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import io
import os
import sys
from contextlib import suppress

from scrubjay.cli.output import warn
from scrubjay.cli.parser import in_its_terms, parse
from scrubjay.errors import BadInput, NotAllowed, NotFound, ScrubjayError
from scrubjay.home import Home

EXIT_CODES = {NotAllowed: 4, NotFound: 3, BadInput: 2, ScrubjayError: 1}


def main() -> None:
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        given = parse(sys.argv[1:])
        given.pop("run")(**given)
        sys.stdout.flush()
    except ScrubjayError as error:
        warn(in_its_terms(str(error), sys.argv[1:]))
        sys.exit(next(code for kind, code in EXIT_CODES.items() if isinstance(error, kind)))
    except KeyboardInterrupt:
        warn("Interrupted. What was done so far is kept, and the command is safe to run again.")
        sys.exit(130)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        what = error.filename or ("the current folder" if isinstance(error, FileNotFoundError) else "a file or a pipe")
        warn(f"Cannot use {what}: {error.strerror}. Check that it is there, is yours, and has room.")
        sys.exit(1)
    except Exception as error:  # noqa: BLE001 - a person gets one line, and the log gets the rest
        log(error)
        warn(f"A fault in scrubjay itself ({type(error).__name__}). Please report it, with what `scrubjay logs` shows.")
        sys.exit(1)


def log(error: Exception) -> None:
    import logging

    from scrubjay import logs

    with suppress(OSError, ScrubjayError):
        (home := Home()).create()
        home.log.touch(0o600)
        logs.begin(logging.FileHandler(home.log, encoding="utf-8"))
        logging.getLogger(__name__).error("A command failed", exc_info=error)
