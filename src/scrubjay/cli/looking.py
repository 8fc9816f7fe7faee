"""Commands that read memory. They go through the worker, which has the model and the indexes loaded."""

import shutil
import sys
from collections.abc import Sequence
from typing import Any

from scrubjay import fence
from scrubjay.cli.calling import look
from scrubjay.cli.output import Cell, counted, harmless, line, local_time, print_json, remark, table, warn
from scrubjay.record import Record, now

Listed = dict[str, Any]
MAX_SNIPPET_CHARS = 4000
BAR, FIGURES_WIDTH, HERE = 30, 56, "this folder's project"
FACTS = "project", "scope", "origin", "author", "area", "tags", "files", "branch", "source", "session"


def search(query: list[str], project: str | None, as_json: bool, **filters: Any) -> None:
    """Search this project's memory."""
    found = look("search", project, query=" ".join(query), **filters)
    if found.get("warning"):
        warn(found["warning"])
    report(found["hits"], as_json, f"Nothing matches in {project or HERE}.")


def timeline(anchor: list[str], project: str | None, as_json: bool, **depths: int) -> None:
    """Show what came before and after a record, a session, a time or a search's best hit."""
    at = " ".join(anchor) or now().isoformat()
    report(look("timeline", project, anchor=at, **depths)["records"], as_json, "Nothing is there.", with_time=True)


def blame(file: str, limit: int, project: str | None, as_json: bool) -> None:
    """Show what is known about a file or a folder: its notes, and then its commits and edits."""
    report(look("blame", project, file=file, limit=limit)["records"], as_json, f"Nothing is known about {file!r}.")


def show(id: str, as_json: bool) -> None:
    """Show a record whole, with its source turn, its corrections and its links."""
    found = look("show", id=id)
    if as_json:
        print_json(found)
        return
    record = found["record"]
    states = [record["status"] * (record["status"] not in ("active", *record["flags"]))]
    states += ["in the trash" * bool(record["trashed_at"]), "pinned" * bool(record["pinned_at"])]
    label = ", ".join(filter(None, [record["kind"] + fence.warnings(record["flags"]), *states]))
    line(f"{record['id']}  {local_time(record['happened_at'])}  {label}", "bold cyan")
    facts = {name: ", ".join(value) if isinstance(value := record[name], list) else value for name in FACTS}
    table(["", ""], [(Cell(name.title(), "dim"), value) for name, value in facts.items() if value])
    line("\n" + "\n\n".join(filter(None, [record["title"], record["text"]])))
    for each in found["links"]:
        each["kind"] = f"{'←' if each['direction'] == 'in' else '→'} {each['relation']}: {each['kind']}"
    for heading, name in (
        ("Corrected by", "later"),
        ("It corrected", "earlier"),
        ("Its turn", "turn"),
        ("Links", "links"),
    ):
        if found[name]:
            line(f"\n{heading}", "bold")
            print_records(found[name])


def why(prompt: list[str], project: str | None, as_json: bool, **which: Any) -> None:
    """Show why memory spoke or kept silent at the last prompt, or what it would do for this one."""
    injections = look("why", project, prompt=" ".join(prompt) or None, **which)["injections"]
    if as_json:
        print_json(injections)
        return
    for each in injections:
        spent = f"{counted(len(each['ids']), 'record')}, {counted(each['tokens'], 'token')}"
        line(f"{local_time(each['happened_at'])}  {each['purpose']}  {spent}", "bold")
        line(each["reason"])
        if each["candidates"]:
            table(["Id", "Score", "Meaning", "Words", "Verdict"], map(candidate, each["candidates"]))
    if not injections:
        remark("Nothing was given there." if which["id"] or which["session"] else "This project has had no prompt yet.")


def candidate(found: Listed) -> list[Cell | str]:
    figures = ["" if found[name] is None else f"{found[name]:.2f}" for name in ("score", "meaning", "words")]
    return [Cell(found["id"], "cyan"), *figures, f"{found['verdict']}\n{found['kind']}: {found['preview']}"]


def stats(days: int, project: str | None, everywhere: bool, as_json: bool) -> None:
    """Count records, recalls and tokens, day by day."""
    found = look("stats", project, everywhere, days=days)
    if as_json:
        print_json(found)
        return
    counts = "records", "prompts", "recalls", "tokens_injected", "tokens_spent"
    active = [day for day in found["days"] if any(day[name] for name in counts)]
    most, bar = max([1, *(day["records"] for day in active)]), "▇" * sys.stdout.isatty()
    room = max(min(BAR, shutil.get_terminal_size().columns - FIGURES_WIDTH), 0)
    rows = [
        [day["day"], *(str(day[name]) for name in counts), Cell(bar * -(-room * day["records"] // most), "cyan")]
        for day in active
    ]
    if rows:
        table(["Day", "Records", "Prompts", "Recalls", "Injected", "Spent", ""], rows)
    total = {name: sum(day[name] for day in active) for name in counts}
    remark(
        f"In {counted(days, 'day')}: {counted(total['records'], 'record')}. Memory spoke at {total['recalls']:,} of "
        f"{counted(total['prompts'], 'prompt')}, with {counted(total['tokens_injected'], 'token')}. "
        f"The language model used {total['tokens_spent']:,}."
    )
    remark(f"Kept: {', '.join(f'{kind} {count:,}' for kind, count in found['kinds'].items()) or 'nothing yet'}.")


def report(records: list[Listed], as_json: bool, otherwise: str, with_time: bool = False) -> None:
    if as_json:
        print_json(records)
    elif records:
        print_records(records, with_time)
    else:
        remark(otherwise)


def print_records(records: Sequence[Listed], with_time: bool = False) -> None:
    rows = []
    for each in records:
        when, text = local_time(each["happened_at"])[: None if with_time else 10], each["snippet"]
        notes = [fence.WARNINGS[flag] for flag in each["flags"]]
        notes += [f"run {each.get('repeats')} times"] * (each.get("repeats", 1) > 1)
        notes += [f"from {each.get('author')}"] * bool(each.get("author"))
        title = each["title"] if each["title"] and not text.startswith(each["title"].removesuffix(fence.CUT)) else ""
        heading = " ".join([*(f"[{note}]" for note in notes), title]).strip()
        body = "\n".join(filter(None, [heading, fence.preview(harmless(text), MAX_SNIPPET_CHARS)]))
        rows.append(
            [Cell(each["id"], "cyan"), Cell(when, "dim"), each["kind"], Cell(body, "", each.get("matched", ()))]
        )
    table(["Id", "When", "Kind", "Text"], rows)


def print_whole(records: Sequence[Record], chars: int = 160) -> None:
    print_records([{**vars(each), "snippet": fence.preview(each.text, chars)} for each in records])
