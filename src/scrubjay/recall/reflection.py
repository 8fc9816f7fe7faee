"""An answer to a question, from many records. Without a model, the records themselves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from pydantic import BaseModel

from scrubjay.capture.grounding import Source
from scrubjay.llm.asking import Asker
from scrubjay.llm.call import BadReply
from scrubjay.privacy import Door
from scrubjay.recall.exhibits import exhibits
from scrubjay.record import Record
from scrubjay.search import Hit

EVIDENCE, RECORD_CHARS, MAX_TOKENS, MAX_STATEMENTS, STATEMENT_CHARS = 20, 800, 2500, 8, 800
TASK = f"""\
Answer `question` from `records`, which are from a software project's memory. Each begins with its id, its date and \
who said it. Give the answer as at most {MAX_STATEMENTS} short `statements`, the main point first, each with the \
`ids` of the records that it rests on. Copy names, paths and numbers exactly. Of two records that differ, the later \
holds, and the user outranks the agent. Say so if they conflict, or if a record is marked as superseded or otherwise \
out of date. If the records do not answer the question, give no statements."""
UNFOUNDED = "Nothing in the model's answer was borne out by the records that it cited."
HEADINGS = {
    "rule": "Rules and preferences",
    "preference": "Rules and preferences",
    "decision": "Decisions",
    "fix": "Fixes and changes",
    "change": "Fixes and changes",
    "commit": "Commits",
}


class Statement(BaseModel):
    text: str
    ids: list[str]


class Statements(BaseModel):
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
    note: str | None = None
    """Why there is no answer."""

    @classmethod
    def unanswered(cls, hits: Sequence[Hit], why: str) -> "Reflection":
        return cls(None, [hit.record.id for hit in hits], grouped(hits), f"{why} Here is the best evidence, grouped.")


def reflect(question: str, hits: Sequence[Hit], asker: Asker, door: Door) -> Reflection:
    shown = exhibits((hit.record for hit in hits), question, door, RECORD_CHARS)
    given = asker.ask(Statements, TASK, {"question": question, "records": list(shown.values())}, MAX_TOKENS).statements
    if not given:
        return Reflection.unanswered(hits, "The model found no answer in memory.")
    if not (kept := list(founded(given[:MAX_STATEMENTS], shown, question))):
        raise BadReply(UNFOUNDED)
    ids = list(dict.fromkeys(id for each in kept for id in each.ids))
    answer = "\n".join(f"{door.scrub(each.text)} [{', '.join(each.ids)}]" for each in kept)
    return Reflection(answer, ids, grouped([hit for hit in hits if hit.record.id in ids]))


def founded(statements: Sequence[Statement], shown: Mapping[str, str], question: str) -> Iterator[Statement]:
    for each in statements:
        ids = [id for id in shown if any(id in cited for cited in each.ids)]
        text, cited = " ".join(each.text.split()), [shown[id] for id in ids]
        source = Source(question, *cited, *map(spelled, cited))
        if ids and 0 < len(text) <= STATEMENT_CHARS and source.has_values_of(text):
            yield Statement(text=text, ids=ids)


def spelled(entry: str) -> str:
    """An answer may give a record's date in words."""
    day = date.fromisoformat(entry.split()[2])
    return f"{day.day} {day:%B %b %A}"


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
