"""An answer to a question, from many records. Without a model, the records themselves."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from scrubjay.capture.grounding import Source
from scrubjay.llm.asking import Asker
from scrubjay.llm.call import BadReply
from scrubjay.llm.forms import Lenient
from scrubjay.privacy import Door
from scrubjay.recall.exhibits import exhibits, ids_in
from scrubjay.record import Record
from scrubjay.search import Hit

EVIDENCE, RECORD_CHARS, MAX_TOKENS, MAX_STATEMENTS, STATEMENT_CHARS = 20, 800, 2500, 8, 800
TASK = f"""\
Answer `question` from `records`, which are from a software project's memory. Each begins with its id, its date and \
who said it. Give the answer as at most {MAX_STATEMENTS} short `statements`, the main point first, each with the \
`ids` of the records that it rests on. Copy names, paths and numbers exactly. Of two records that differ, the later \
holds, and the user outranks the agent. Say so if they conflict, or if a record is marked as superseded or otherwise \
out of date. If the records do not answer the question, give no statements."""
UNFOUNDED = "The model's answer was not borne out by the records that it cited."
LEFT_OUT = "Part of the model's answer was not borne out by the records that it cited, and is left out."
MIN_SHARE, ABOUT_RECORDS = 0.25, "record conflict earlier later holds superseded outdated user agent said decided"
DENIAL = re.compile(r"\b(?:no|not|never|nothing|none|instead|rather)\b|n['’]t\b", re.IGNORECASE)
HEADINGS = {
    "rule": "Rules and preferences",
    "preference": "Rules and preferences",
    "decision": "Decisions",
    "fix": "Fixes and changes",
    "change": "Fixes and changes",
    "commit": "Commits",
}


class Statement(Lenient):
    text: str
    ids: list[str]


class Statements(Lenient):
    statements: list[Statement]


@dataclass(frozen=True)
class Group:
    heading: str
    hits: list[Hit]


@dataclass(frozen=True)
class Reflection:
    answer: str | None
    """Each line ends with the ids that it rests on."""
    ids: list[str]
    evidence: list[Group]
    """What the answer cites, or with no answer, the best that was found."""
    warning: str | None = None
    """Why there is no answer, or only a part."""

    @classmethod
    def unanswered(cls, hits: Sequence[Hit], why: str) -> "Reflection":
        return cls(None, [hit.record.id for hit in hits], grouped(hits), f"{why} Here is the best evidence, grouped.")


def reflect(question: str, hits: Sequence[Hit], asker: Asker, door: Door) -> Reflection:
    shown = exhibits((hit.record for hit in hits), question, door, RECORD_CHARS)
    given = asker.ask(Statements, TASK, {"question": question, "records": list(shown.values())}, MAX_TOKENS).statements
    if not given:
        return Reflection.unanswered(hits, "The model found no answer in memory.")
    given = [Statement(text=" ".join(each.text.split()), ids=ids_in([*each.ids, each.text], shown)) for each in given]
    given, days = given[:MAX_STATEMENTS], {hit.record.id: hit.record.happened_at.date() for hit in hits}
    kept = [each for each in given if is_founded(each, question, shown, days)]
    # Without its main point, the rest could say the opposite.
    if kept[:1] != given[:1]:
        raise BadReply(UNFOUNDED)
    answer = "\n".join(f"{door.scrub(each.text)} [{', '.join(each.ids)}]" for each in kept)
    ids, cited = (list(dict.fromkeys(id for each in some for id in each.ids)) for some in (kept, given))
    evidence = grouped([hit for hit in hits if hit.record.id in cited])
    return Reflection(answer, ids, evidence, None if kept == given else LEFT_OUT)


def is_founded(statement: Statement, question: str, shown: Mapping[str, str], days: Mapping[str, date]) -> bool:
    """A value that only the question has can be denied, but not confirmed."""
    text, cited = statement.text, [shown[id].partition("] ")[2] for id in statement.ids]
    for label in [*statement.ids, *(each for id in statement.ids for each in spellings(days[id]))]:
        text = re.sub(rf"\b{label}\b", " ", text)
    source = Source(*cited, question if DENIAL.search(text) else "")
    is_close = Source(*cited, question, ABOUT_RECORDS).share_of(text) >= MIN_SHARE
    return bool(cited) and len(text) <= STATEMENT_CHARS and is_close and source.has_values_of(text, is_prose=True)


def spellings(day: date) -> list[str]:
    month, number, year = f"(?:{day:%B}|{day:%b})", f"0?{day.day}(?:st|nd|rd|th)?", f"(?:,? {day.year})?"
    return [day.isoformat(), f"{month} {number}{year}", f"{number} {month}{year}", f"{month}{year}(?! \\d)"]


def grouped(hits: Sequence[Hit]) -> list[Group]:
    """The group of the best hit first, and each in order of time."""
    groups: dict[tuple[str, str | None], list[Hit]] = {}
    for hit in hits:
        groups.setdefault(group_of(hit.record), []).append(hit)
    in_order = {key: sorted(each, key=lambda hit: hit.record.happened_at) for key, each in groups.items()}
    return [Group(heading.format(each[0].record.happened_at), each) for (heading, _), each in in_order.items()]


def group_of(record: Record) -> tuple[str, str | None]:
    if record.kind in ("prompt", "reply", "run"):
        return "A session on {:%Y-%m-%d}", record.session
    return HEADINGS.get(record.kind, "Facts and discoveries"), None
