from typing import Any

from scrubjay.cli.asking import confirmed
from scrubjay.cli.calling import look
from scrubjay.cli.looking import print_records
from scrubjay.cli.output import counted, harmless, print_json, remark, warn


def reflect(query: list[str], project: str | None, as_json: bool) -> None:
    """Answer a question from many records, citing their ids."""
    found = look("reflect", project, query=" ".join(query))
    if as_json:
        print_json(found)
        return
    if found["warning"]:
        warn(found["warning"])
    if found["answer"]:
        print(harmless(found["answer"]))
    for group in found["evidence"]:
        print(harmless(f"\n{group['heading']}"))
        print_records(group["hits"])


def compress(project: str | None, everywhere: bool, cancel: bool, yes: bool, **bounds: Any) -> None:
    """Have the language model go through earlier turns and open conflicts. It first shows an estimate."""
    if cancel:
        print(f"Took {counted(look('compress_cancel', project, everywhere)['turns'], 'turn')} out of the queue.")
        return
    found = look("compress", project, everywhere, **bounds)
    if not (found["turns"] or found["conflicts"]):
        print("There is nothing to compress that is not done or queued already.")
        return
    pace = (
        "aiDailyTokenLimit is 0, so it would wait"
        if found["days_needed"] is None
        else counted(found["days_needed"] or 1, "day")
    )
    print(f"{counted(found['turns'], 'turn')} and {counted(found['conflicts'], 'conflict')} would be sent, redacted,")
    print(harmless(f"to {found['provider']} ({found['model']}): about {found['tokens']:,} tokens."))
    print(f"At the daily limit: {pace}.")
    if not (yes or confirmed("Go ahead?", default=False)):
        remark("Nothing was sent. With --yes, it does not ask.")
        return
    look("compress", project, everywhere, **bounds, dry_run=False)
    print("Queued. `scrubjay status` shows how far it is, and `scrubjay compress --cancel` stops it.")
