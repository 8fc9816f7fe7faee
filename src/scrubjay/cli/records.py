import json
import sys
from pathlib import Path
from typing import Any

from scrubjay import fence
from scrubjay.cli.output import counted, harmless, warn
from scrubjay.home import Home


def call(operation: str, project: str | None, **arguments: Any) -> Any:
    from scrubjay.worker import lifecycle

    place = {"project": project} if project is not None else {"directory": str(Path.cwd())}
    return lifecycle.start(Home()).call(operation, **place, **arguments)


def search(query: list[str], project: str | None, as_json: bool, **filters: Any) -> None:
    """Search this project's memory."""
    found = call("search", project, query=" ".join(query), **filters)
    if found.get("note"):
        warn(found["note"])
    if as_json:
        print(json.dumps(found["hits"], indent=2))
    elif found["hits"]:
        print_hits(found["hits"])
    else:
        print("Nothing matches.", file=sys.stderr)


def print_hits(hits: list[dict[str, Any]]) -> None:
    for hit in hits:
        kind = hit["kind"] + fence.warnings(hit["flags"])
        print(f"{hit['id']}  {hit['happened_at'][:10]}  {kind}  {harmless(hit['title'] or '')}".rstrip())
        print(*(f"  {harmless(line)}" for line in hit["snippet"].splitlines() if line.strip()), sep="\n")


def save(text: list[str], project: str | None, **fields: Any) -> None:
    """Save a note, and print its id."""
    print(call("save", project, text=" ".join(text), **fields)["id"])


def why(prompt: list[str], limit: int, project: str | None, as_json: bool) -> None:
    """Show why memory spoke or kept silent at the last prompt, or what it would do for this one."""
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
