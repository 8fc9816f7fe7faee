import json
import sys
from pathlib import Path
from typing import Any

from scrubjay.cli.output import confirmed, counted, harmless, warn
from scrubjay.cli.records import call, print_hits
from scrubjay.errors import BadInput
from scrubjay.home import Home


def reflect(query: list[str], project: str | None, as_json: bool) -> None:
    """Answer a question from many records, citing their ids."""
    found = call("reflect", project, query=" ".join(query))
    if as_json:
        print(json.dumps(found, indent=2))
        return
    if found["note"]:
        warn(found["note"])
    if found["answer"]:
        print(harmless(found["answer"]))
    for group in found["evidence"]:
        print(f"\n{group['heading']}")
        print_hits(group["hits"])


def compress(project: str | None, everywhere: bool, cancel: bool, yes: bool, **bounds: Any) -> None:
    """Have the language model go through earlier turns and open conflicts. It first shows an estimate."""
    from scrubjay.worker import lifecycle

    if everywhere and project is not None:
        raise BadInput("Give --project or --all, not both.")
    place = {} if everywhere else {"project": project} if project is not None else {"directory": str(Path.cwd())}
    worker = lifecycle.start(Home())
    if cancel:
        print(f"Took {counted(worker.call('compress_cancel', **place)['turns'], 'turn')} out of the queue.")
        return
    found = worker.call("compress", **place, **bounds)
    if not (found["turns"] or found["conflicts"]):
        print("There is nothing to compress that is not done or queued already.")
        return
    pace = "aiDailyTokenLimit is 0, so it would wait" if found["days"] is None else counted(found["days"] or 1, "day")
    print(f"{counted(found['turns'], 'turn')} and {counted(found['conflicts'], 'conflict')} would be sent, redacted,")
    print(
        harmless(
            f"to {found['provider']} ({found['model']}): about {found['tokens']:,} tokens.",
        )
    )
    print(f"At the daily limit: {pace}.")
    if not (yes or confirmed("Go ahead?", default=False)):
        print("Nothing was sent. With --yes, it does not ask.", file=sys.stderr)
        return
    worker.call("compress", **place, **bounds, dry_run=False)
    print("Queued. `scrubjay status` shows how far it is, and `scrubjay compress --cancel` stops it.")
