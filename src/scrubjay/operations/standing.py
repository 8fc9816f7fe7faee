from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Any

from pydantic import Field
from pydantic_core import to_jsonable_python

from scrubjay import fence
from scrubjay.operations.operation import Arguments, Operation, Reply

if TYPE_CHECKING:
    from scrubjay.memory import Memory


class Asking(Arguments):
    verbose: bool = Field(False, description="Add the start of the latest records, and of those lately injected.")


def status(memory: Memory, given: Asking) -> Reply:
    found = to_jsonable_python(memory.status(verbose=given.verbose, **given.any_place))
    lines = [f"{label}: {value}" for label, value in status_lines(found)]
    previews = [fence.item(label, text) for label, text in preview_lines(found)]
    return Reply(found, "\n".join([*lines, *([fence.wrap("search", previews)] if previews else [])]))


def status_lines(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """For a terminal, a slash command and a model alike."""
    if found["project"]:
        yield "Project", f"{found['project']}, with {found['project_records']:,} of the records"
    yield "Records", f"{found['records']:,}"
    yield "Pending", f"{found['pending']:,}"
    if found["proposed"]:
        yield "Proposed", f"{found['proposed']:,}, for the user to review"
    yield "Search", "by meaning and keyword" if found["semantic"] else "by keyword only"
    rate = f"{found['recalls']:,} of {found['prompts']:,} prompts ({found['hit_rate'] or 0:.0%})"
    yield "Recall", f"{rate}; {found['tokens_injected']:,} tokens injected"
    last = found["last_capture"]
    when = last and local(last["happened_at"])
    yield "Capture", f"{last['outcome']} at {when}. {last['reason'] or ''}".strip() if last else "none yet"
    yield from model_lines(found["ai"]) if found["ai"] else ()
    if hub := found["hub"]:
        synced = f"synced as {hub['member']} at {local(hub['synced_at'])}" if hub["synced_at"] else "not synced yet"
        yield "Hub", f"{synced}; {hub['pending']:,} to send"
    yield "Database", f"{found['database']}, {found['database_bytes'] / 1e6:,.1f} MB"
    for problem in found["problems"]:
        if not (found["ai"] and problem == found["ai"]["paused"]):
            yield "Problem", problem


def model_lines(ai: dict[str, Any]) -> Iterator[tuple[str, str]]:
    spent = f"{ai['tokens_today']:,} of {ai['daily_limit']:,} tokens today (calls: {ai['calls_today']:,})"
    yield "Model", f"{ai['provider']}, {ai['model']}; {spent}; turns waiting: {ai['pending']:,}"
    if ai["paused"]:
        yield "Paused", (f"until {local(ai['paused_until'])}. " if ai["paused_until"] else "") + ai["paused"]
    if ai["given_up"]:
        rest = "The text is kept, and `scrubjay compress` tries again."
        yield "Failed", f"Jobs given up: {ai['given_up']:,}. {ai['given_up_because']} {rest}"


def local(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"


def preview_lines(found: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for each in found["previews"]:
        yield each["event"].capitalize(), f"{each['id']} {each['kind']}: {each['text']}"


def whoami(memory: Memory, given: Arguments) -> Reply:
    found = asdict(memory.whoami(**given.any_place))
    return Reply(found, "\n".join(f"{name}: {value}" for name, value in found.items() if value is not None))


TABLE: list[Operation[Any]] = [
    Operation(
        "status",
        "Count records and waiting work, say how recall and capture are doing, and list any problems.",
        Asking,
        status,
        "{records, pending, proposed, semantic, problems, database, database_bytes, project, project_records, prompts, "
        "recalls, hit_rate, tokens_injected, last_capture: {happened_at, outcome, reason}, "
        "previews: [{id, kind, event, text}], "
        "ai: {provider, model, calls_today, tokens_today, daily_limit, pending, given_up, given_up_because, paused, "
        "paused_until}, hub: {member, synced_at, pending}}",
        for_model="reads",
    ),
    Operation(
        "whoami",
        "Say whose word a save would be, which project it would go to, and what the caller may do.",
        Arguments,
        whoami,
        "{origin, project, session, may_save, may_erase, injection_mode, save_mode, version}",
        for_model="reads",
    ),
]
