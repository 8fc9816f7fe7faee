"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import io
import os
import sys

from scrubjay.cli.output import warn
from scrubjay.cli.parser import make_parser
from scrubjay.errors import ScrubjayError


def passing_on(tokens: list[str]) -> list[str]:
    """All that follows `start` is OpenCode's, even `--help`, unless it begins with a flag of our own."""
    if tokens[:1] == ["start"] and tokens[1:2] not in ([], ["--no-launch"], ["--help"], ["-h"], ["--"]):
        return ["start", "--", *tokens[1:]]
    return tokens


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        given = vars(make_parser().parse_args(passing_on(sys.argv[1:])))
        given.pop("run")(**given)
        sys.stdout.flush()
    except ScrubjayError as error:
        warn(str(error))
        sys.exit(1)
    except KeyboardInterrupt:
        warn("Interrupted. What was done so far is kept, and the command is safe to run again.")
        sys.exit(130)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        warn(
            f"Cannot use {error.filename or 'the current folder'}: {error.strerror}. Check that it is there, and yours."
        )
        sys.exit(1)
