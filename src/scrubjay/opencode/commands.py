"""Slash commands. The plugin hands over what was typed, so these are the person's acts, and no model's."""

from collections.abc import Callable
from dataclasses import dataclass

from pydantic_core import to_jsonable_python

from scrubjay import fence
from scrubjay.capture.noticing import kind_of
from scrubjay.capture.opencode.database import Address
from scrubjay.capture.remember import Request, requests_in
from scrubjay.errors import BadInput
from scrubjay.operations.finding import NOTHING, showing
from scrubjay.operations.standing import preview_lines, status_lines
from scrubjay.recall.briefing import RULE_CHARS
from scrubjay.record import Record
from scrubjay.service import Service

# A briefing gives this much of a rule, so no less is shown for approval.
HITS, PREVIEW_CHARS, PROPOSAL_CHARS = 8, 160, RULE_CHARS


class Typed(Address):
    text: str
    tools: int
    url: str


@dataclass(frozen=True)
class Answer:
    shown: str
    for_model: str | None = None
    """If it differs from what the person is shown."""


def remember(memory: Service, typed: Typed) -> Answer:
    text = needed(memory, typed, "/memory-remember releases are cut from stable-7")
    asked = (
        requests_in(f"Remember {text}") or requests_in(f"Remember that {text}") or [Request(text, "rule", "project")]
    )
    # What went wrong once is worth finding again, but has no place in every briefing.
    kind = found if (found := kind_of(text)) in ("fix", "discovery") else asked[0].kind
    record = memory.save(text, kind=kind, scope=asked[0].scope, directory=typed.directory)
    where = "every project" if record.scope == "user" else record.project
    said = f"Remembered as a {record.kind} for {where} ({record.id})"
    return Answer(
        f"{said}: {fence.preview(record.text, PREVIEW_CHARS)}", f"{said}.\n" + showing({}, [(record, record.text)]).text
    )


def recall(memory: Service, typed: Typed) -> Answer:
    hits = memory.search(needed(memory, typed, "/memory-recall release branch"), limit=HITS, directory=typed.directory)
    shown = [(hit.record, hit.snippet) for hit in hits]
    memory.activity.begin(typed.session, None)
    memory.activity.looked(typed.session, "command", [hit.record.id for hit in hits])
    lines = [
        f"{record.happened_at:%Y-%m-%d} {record.kind}{fence.warnings(record.flags)} {record.id}: "
        + fence.preview(snippet, PREVIEW_CHARS)
        for record, snippet in shown
    ]
    return Answer("\n".join(lines) or NOTHING, showing({}, shown).text)


def status(memory: Service, typed: Typed) -> Answer:
    found = to_jsonable_python(memory.status(verbose=flag(typed, "verbose"), directory=typed.directory))
    state = "off here; /memory-on switches it on" if memory.is_off_for(typed.directory) else "on"
    lines = [("Memory", state), ("Worker", typed.url), ("Tools", str(typed.tools)), *status_lines(found)]
    plain = "\n".join(f"{label}: {value}" for label, value in lines)
    return Answer("\n".join([plain, *(f"{label}: {value}" for label, value in preview_lines(found))]), plain)


def review(memory: Service, typed: Typed) -> Answer:
    """The model is shown no proposal, or it would be in use before it was approved."""
    verb, *ids = typed.text.lower().replace(",", " ").split() or ["list"]
    if (verb, bool(ids)) not in (("list", False), ("approve", True), ("reject", True)):
        raise BadInput("It takes `approve ID`, `reject ID`, or nothing.")
    approve, reject = (ids if verb == each else [] for each in ("approve", "reject"))
    left = memory.review(approve=approve, reject=reject, directory=typed.directory)
    done = {"approve": "Approved. ", "reject": "Rejected. "}.get(verb, "")
    count = f"{done}Proposals to review: {len(left)}."
    lines = list(map(proposal_line, reversed(left[-HITS:])))
    older = [f"and {len(left) - HITS} older."] * (len(left) > HITS)
    how = ["Answer with `/memory-review approve ID` or `reject ID`. `scrubjay review` shows each whole, and can edit."]
    return Answer("\n".join([count, *lines, *older, *how * bool(left)]), count)


def proposal_line(record: Record) -> str:
    where = " for every project" * (record.scope == "user")
    said = " ".join(filter(None, [record.title and f"{record.title}:", record.text]))
    cut = f" (of {len(said):,} characters: read it whole before you approve)" * (len(said) > PROPOSAL_CHARS)
    return f"{record.id} {record.kind}{where}: {fence.preview(said, PROPOSAL_CHARS)}{cut}"


def off(memory: Service, typed: Typed) -> Answer:
    if flag(typed, "project"):
        memory.off(directory=typed.directory)
        return Answer("Memory is off for this project, until `/memory-on project`.")
    memory.off(session=memory.whoami().session)
    return Answer("Memory is off for this session, until `/memory-on`. `/memory-off project` covers the project.")


def on(memory: Service, typed: Typed) -> Answer:
    if flag(typed, "project"):
        memory.on(directory=typed.directory)
    memory.on(session=memory.whoami().session)
    if memory.is_off_for(typed.directory):
        return Answer("Memory is still off for the whole project. `/memory-on project` switches it on.")
    return Answer("Memory is on. What happened while it was off is never stored.")


def needed(memory: Service, typed: Typed, example: str) -> str:
    if memory.is_off_for(typed.directory):
        raise BadInput("Memory is off here. `/memory-on` switches it on.")
    if not typed.text.strip():
        raise BadInput(f"It needs some words, as in `{example}`.")
    return typed.text.strip()


def flag(typed: Typed, word: str) -> bool:
    if (said := typed.text.strip().lstrip("-").lower()) not in ("", word):
        raise BadInput(f"It takes `{word}`, or nothing.")
    return bool(said)


COMMANDS: dict[str, Callable[[Service, Typed], Answer]] = {
    each.__name__: each for each in (remember, recall, status, review, off, on)
}
