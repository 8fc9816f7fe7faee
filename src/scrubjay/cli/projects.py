import sys
from pathlib import Path

from scrubjay.cli.asking import confirmed
from scrubjay.cli.local import open_memory, showing
from scrubjay.cli.output import Cell, Row, harmless, local_time, print_json, remark, table
from scrubjay.errors import BadInput, ScrubjayError


def projects(action: str, names: list[str], yes: bool, as_json: bool) -> None:
    """List projects, rename one, or merge one into another."""
    if len(names) != (0 if action == "list" else 2):
        raise BadInput("Use `scrubjay projects`, `scrubjay projects rename OLD NEW` or `... merge FROM INTO`.")
    with open_memory() as memory:
        if action == "rename":
            memory.project_rename(*names)
        elif action == "merge":
            if sys.stdin.isatty() and not yes and not confirmed("A merge cannot be undone. Go ahead?", default=False):
                raise ScrubjayError("Nothing was changed.")
            with showing("Merging"):
                memory.project_merge(*names)
        found = memory.projects()
    if as_json:
        print_json(found)
    elif found:
        states = ["off" if each.off else local_time(each.active_at)[:10] if each.active_at else "" for each in found]
        rows: list[Row] = [
            [Cell(each.name, "cyan"), str(each.records), state, ", ".join(each.folders)]
            for each, state in zip(found, states, strict=True)
        ]
        table(["Project", "Records", "Active", "Folders"], rows)
    else:
        remark("There are no projects yet. Run `scrubjay init` in a repository.")


def off(session: str | None, project: str | None) -> None:
    """Stop capture, recall and back-fill for this repository, or for one session."""
    with open_memory() as memory:
        session = session and memory.session_named(session, Path.cwd())
        changed = memory.off(session=session, project=project)
    undo = " ".join(
        ["scrubjay on", *(["--session", session] if session else ["--project", project] if project else [])]
    )
    print(f"Memory is {'now' if changed else 'already'} off for {named(session, project)}, until you run `{undo}`.")


def on(session: str | None, project: str | None) -> None:
    """Switch memory on again. What happened meanwhile is never stored."""
    with open_memory() as memory:
        session = session and memory.session_named(session, Path.cwd())
        changed = memory.on(session=session, project=project)
    print(f"Memory is {'on again' if changed else 'not switched off'} for {named(session, project)}.")


def named(session: str | None, project: str | None) -> str:
    return harmless(f"session {session}" if session else project or "this project")
