import json
import os
import sys
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from scrubjay.cli.output import counted, harmless, warn
from scrubjay.home import Home
from scrubjay.record import Area, Kind, KnowledgeKind, Scope

MAX_FAULTS_SHOWN = 20

Words = Annotated[str, Parameter(required=True)]
Tags = Annotated[tuple[str, ...], Parameter(name="--tag", negative="", consume_multiple=False)]
AsJson = Annotated[bool, Parameter(name="--json", negative="")]


def call(operation: str, project: str | None, **arguments: Any) -> Any:
    from scrubjay.worker import lifecycle

    place = {"project": project} if project is not None else {"directory": str(Path.cwd())}
    return lifecycle.start(Home()).call(operation, **place, **arguments)


def search(
    *query: Words,
    limit: int = 10,
    kind: Kind | None = None,
    area: Area | None = None,
    scope: Scope | None = None,
    tags: Tags = (),
    file: str | None = None,
    source: str | None = None,
    session: str | None = None,
    since: str | None = None,
    until: str | None = None,
    project: str | None = None,
    as_json: AsJson = False,
) -> None:
    """Search this project's memory.

    Parameters
    ----------
    query
        A question or some words. It may hold a "quoted phrase", or a date such as last week.
    limit
        The most hits to show.
    kind
        Only records of this kind.
    area
        Only records in this area.
    scope
        Only this project's records, or only your own.
    tags
        Only records with this tag. It can be repeated.
    file
        Only records about this file, or a file in this folder.
    source
        Only records from opencode, import or save.
    session
        Only records from this session.
    since
        Only records from this day on, as YYYY-MM-DD.
    until
        Only records up to and including this day.
    project
        A project's name. By default, the current folder's project.
    as_json
        Print the hits as JSON.
    """
    filters = {"kind": kind, "area": area, "scope": scope, "tags": tags, "file": file, "source": source}
    when = {"session": session, "since": since, "until": until}
    hits = call("search", project, query=" ".join(query), limit=limit, **filters, **when)["hits"]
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
    tags: Tags = (),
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
    tags
        A label to filter by. It can be repeated.
    project
        A project's name. By default, the current folder's project.
    """
    print(call("save", project, text=" ".join(text), title=title, kind=kind, scope=scope, tags=tags)["id"])


def forget(*ids: Words) -> None:
    """Move records to the trash, where neither search nor recall finds them.

    Parameters
    ----------
    ids
        As `search` prints them.
    """
    print(f"Moved {counted(len(call('forget', None, ids=ids)['ids']), 'record')} to the trash.")


def restore(*ids: Words) -> None:
    """Bring records back from the trash.

    Parameters
    ----------
    ids
        As they were given to `forget`.
    """
    print(f"Restored {counted(len(call('restore', None, ids=ids)['ids']), 'record')}.")


def why(*prompt: str, limit: int = 1, project: str | None = None, as_json: AsJson = False) -> None:
    """Show why memory spoke or kept silent at the last prompt, or what it would do for this one.

    Parameters
    ----------
    prompt
        A prompt to try.
    limit
        How many earlier prompts to show.
    project
        A project's name. By default, the current folder's project.
    as_json
        Print it as JSON.
    """
    injections = call("why", project, prompt=" ".join(prompt) or None, limit=limit)["injections"]
    if as_json:
        print(json.dumps(injections, indent=2))
        return
    for each in injections:
        spent = f"{counted(len(each['ids']), 'record')}, {counted(each['tokens'], 'token')}"
        print(f"{each['happened_at'][:19]}Z  {each['purpose']}  {spent}\n{each['reason']}")
        for found in each["candidates"]:
            meaning = "none" if found["meaning"] is None else f"{found['meaning']:.2f}"
            parts = f"meaning {meaning}, words {found['words']:.2f}"
            print(f"  {found['id']}  {found['score']:.2f} ({parts})  {found['verdict']}")
            print(f"    {found['kind']}: {harmless(found['preview'])}")
    if not injections:
        print("No prompt has been seen in this project yet.", file=sys.stderr)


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
