import sys
from pathlib import Path
from typing import TYPE_CHECKING

from scrubjay.cli.asking import edited
from scrubjay.cli.local import open_memory
from scrubjay.cli.output import counted, harmless, print_json, warn
from scrubjay.errors import BadInput
from scrubjay.record import Record

if TYPE_CHECKING:
    from scrubjay.memory import Memory

KEYS = "[a]pprove, [e]dit and approve, [r]eject, [s]kip, [q]uit"


def review(action: str, ids: list[str], project: str | None, everywhere: bool, as_json: bool) -> None:
    """Approve, edit or reject what has been proposed, each with one key."""
    if (action != "list") != bool(ids):
        raise BadInput("Use `scrubjay review approve IDS` or `... reject IDS`. `scrubjay review` lists the ids.")
    with open_memory(project=project) as memory:
        if ids:
            memory.review(approve=ids * (action == "approve"), reject=ids * (action == "reject"))
            print(f"{'Approved' if action == 'approve' else 'Rejected'} {counted(len(set(ids)), 'proposal')}.")
            return
        proposals = memory.review(project=project, directory=None if project or everywhere else Path.cwd())
        if as_json:
            print_json(proposals)
            return
        if not proposals:
            others = len(memory.review())
            print("Nothing here is waiting for review." + f" Elsewhere there are {others}: add --all." * bool(others))
        for number, record in enumerate(proposals, 1):
            where = "every project" if record.scope == "user" else record.project
            heading = (
                f"{number}/{len(proposals)}  {record.id}  {record.happened_at:%Y-%m-%d}  {record.kind} for {where}"
                + f", from {record.author}" * bool(record.author)
            )
            print(harmless("\n  ".join([heading, *filter(None, [record.title]), *record.text.splitlines()])))
            if sys.stdin.isatty() and sys.stdout.isatty() and not decide(memory, record):
                return


def decide(memory: "Memory", record: Record) -> bool:
    """Whether to go on to the next."""
    import click

    while True:
        print(KEYS, flush=True)
        try:
            key = click.getchar().lower()
            if key in ("a", "r"):
                memory.review(approve=[record.id] * (key == "a"), reject=[record.id] * (key == "r"))
            elif key == "e" and (text := edited(record.text)) is not None:
                print(f"It is now {memory.update(record.id, text=text).id}.")
            elif key not in ("s", "q"):
                continue
        except EOFError:
            return False
        except BadInput as error:
            warn(str(error))
            continue
        print({"r": "Rejected.\n", "s": "Skipped.\n", "q": ""}.get(key, "Approved.\n"))
        return key != "q"
