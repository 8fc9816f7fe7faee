from typing import Literal

from scrubjay.cli.local import open_memory
from scrubjay.cli.looking import print_whole
from scrubjay.cli.output import counted, line, print_json, remark
from scrubjay.errors import BadInput

HEADINGS = {"Superseded": "Superseded (the first, by the second)"}
REMEDIES = "`scrubjay resolve` settles a conflict, `forget` drops a record, and `restore` puts a superseded one back."


def audit(limit: int, project: str | None, as_json: bool) -> None:
    """List what conflicts, is repeated, was superseded, or has gone stale."""
    from scrubjay.operations.truth import ALL_WELL, findings

    with open_memory(project=project) as memory:
        found = memory.audit(limit=limit, project=project)
    if as_json:
        print_json(found)
        return
    for heading, records in findings(found):
        line(HEADINGS.get(heading, heading), "bold")
        print_whole(records)
    remark(REMEDIES if any(findings(found)) else ALL_WELL)


def resolve(earlier: str, later: str, keep: Literal["later", "earlier", "both"]) -> None:
    """Settle a conflict. What is not kept is superseded."""
    with open_memory() as memory:
        memory.resolve(earlier, later, keep)
    print("Both hold." if keep == "both" else f"{later if keep == 'later' else earlier} holds.")


def guards(action: str, ids: list[str], project: str | None, as_json: bool) -> None:
    """List the rules that stop a command or an edit, or lift some."""
    if (action == "lift") != bool(ids):
        raise BadInput("Say which to lift, as in `scrubjay guards lift ID`. `scrubjay guards` lists the ids.")
    with open_memory(project=project) as memory:
        if ids:
            memory.guard_lift(ids)
            print(f"Lifted {counted(len(set(ids)), 'guard')}.")
        elif as_json:
            print_json(memory.guard_list(project=project))
        elif found := memory.guard_list(project=project):
            print_whole(found, 1000)
        else:
            remark("No guard binds here. `scrubjay review` has those that are proposed.")
