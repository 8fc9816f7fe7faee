from scrubjay import fence
from scrubjay.cli.local import open_memory
from scrubjay.cli.output import counted, harmless
from scrubjay.errors import BadInput

REMEDIES = "`scrubjay forget ID` drops a record, and `scrubjay restore ID` puts a superseded one back."


def audit(limit: int, project: str | None, as_json: bool) -> None:
    """List what conflicts, is repeated, was superseded, or has gone stale."""
    from pydantic_core import to_json

    from scrubjay.operations.truth import ALL_WELL, PREVIEW_CHARS, findings

    with open_memory() as memory:
        found = memory.audit(limit=limit, project=project)
    if as_json:
        print(to_json(found, indent=2).decode())
        return
    for heading, records in findings(found):
        print(heading)
        for each in records:
            label = f"{each.id}  {each.happened_at:%Y-%m-%d}  {each.kind}{fence.warnings(each.flags)}"
            print(f"  {label}  {harmless(fence.preview(each.text, PREVIEW_CHARS))}")
    print(REMEDIES if any(findings(found)) else ALL_WELL)


def guards(action: str, ids: list[str], project: str | None) -> None:
    """List the rules that stop a command or an edit, or lift some."""
    if (action == "lift") != bool(ids):
        raise BadInput("Say which to lift, as in `scrubjay guards lift ID`. `scrubjay guards` lists the ids.")
    with open_memory() as memory:
        if ids:
            memory.guard_lift(ids)
            print(f"Lifted {counted(len(set(ids)), 'guard')}.")
            return
        lines = [
            f"{each.id}  {each.happened_at:%Y-%m-%d}  {each.title}\n  {fence.preview(each.text, 1000)}"
            for each in memory.guard_list(project=project)
        ]
    print(harmless("\n".join(lines)) or "No guard binds here. `scrubjay review` has those that are proposed.")
