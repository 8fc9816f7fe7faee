"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import io
import os
import sys

from cyclopts import App

from scrubjay.cli import records, setup, worker
from scrubjay.cli.output import warn
from scrubjay.errors import ScrubjayError
from scrubjay.version import __version__

app = App(name="scrubjay", help="Long-term memory for the OpenCode coding agent.", version=__version__)
app.command(setup.init)
app.command(worker.start)
app.command(worker.stop)
app.command(worker.status)
app.command(records.search)
app.command(records.save)
app.command(records.why)
app.command(records.import_, name="import")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app()
    except ScrubjayError as error:
        warn(str(error))
        sys.exit(1)
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
