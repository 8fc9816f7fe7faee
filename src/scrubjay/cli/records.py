import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from scrubjay.cli.output import counted, harmless, warn
from scrubjay.home import Home
from scrubjay.record import Kind, KnowledgeKind, Scope

MAX_FAULTS_SHOWN = 20

Words = Annotated[str, Parameter(required=True)]


def call(operation: str, project: str | None, **arguments: Any) -> Any:
    from scrubjay.worker import lifecycle

    place = {"project": project} if project is not None else {"directory": str(Path.cwd())}
    return lifecycle.start(Home()).call(operation, **place, **arguments)


def search(
    *query: Words,
    limit: int = 10,
    kind: Kind | None = None,
    project: str | None = None,
    as_json: Annotated[bool, Parameter(name="--json", negative="")] = False,
) -> None:
    """Search this project's memory.

    Parameters
    ----------
    query
        A question, or some words.
    limit
        The most hits to show.
    kind
        Only records of this kind.
    project
        A project's name. By default, the current folder's project.
    as_json
        Print the hits as JSON.
    """
    hits = call("search", project, query=" ".join(query), limit=limit, kind=kind)["hits"]
    if as_json:
        print(json.dumps(hits, indent=2))
        return
    for hit in hits:
        print(f"{hit['id']}  {hit['happened_at'][:10]}  {hit['kind']}  {harmless(hit['title'] or '')}".rstrip())
        print(*(f"  {harmless(line)}" for line in hit["snippet"].splitlines() if line.strip()), sep="\n")
    if not hits:
        print("Nothing matches.", file=sys.stderr)


def save(
    *text: Words,
    title: str | None = None,
    kind: KnowledgeKind = "fact",
    scope: Scope = "project",
    project: str | None = None,
) -> None:
    """Save a note, and print its id.

    Parameters
    ----------
    text
        What to remember.
    title
        A short heading.
    kind
        A rule or a preference is given to every session. The rest come back when they bear on a prompt.
    scope
        With `user`, every project sees it.
    project
        A project's name. By default, the current folder's project.
    """
    print(call("save", project, text=" ".join(text), title=title, kind=kind, scope=scope)["id"])


def import_(file: Path, /) -> None:
    """Import a history. Doing it again adds only what is new.

    Parameters
    ----------
    file
        JSON Lines, each with id, project, session, time, role and text.
    """
    from rich.console import Console

    from scrubjay.memory import Memory

    # Straight into the database, where a worker finds it and embeds it.
    with Memory(Home(), os.environ) as memory, Console(stderr=True).status("Importing") as spinner:
        result = memory.import_jsonl(file, lambda so_far: spinner.update(f"Imported {so_far.added:,}"))
    print(f"Imported {counted(result.added, 'record')}.", end="")
    print(f" Skipped {result.skipped:,} that were already there, or too short to keep." if result.skipped else "")
    for fault in result.faults[:MAX_FAULTS_SHOWN] + result.faults[MAX_FAULTS_SHOWN:][-1:]:
        warn(fault)
    if result.faults:
        warn(f"{counted(len(result.faults), 'line')} could not be imported. Correct the file and import it again.")
        sys.exit(1)
