"""Recognises decision records, in the forms of Nygard, MADR and log4brains."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from scrubjay.capture.markdown.document import Document, Part, Section, date_in, fields_in
from scrubjay.capture.markdown.notes import notes_in

FOLDER = re.compile(r"(?:.*[-_ ])?(?:m?adrs?|decisions|decision[-_ ]?(?:records?|log))", re.I)
NUMBERED = re.compile(r"\W?adr[-_ #]*\d", re.I)
INDEX = re.compile(r"_?(?:readme|index|toc|summary|contents)", re.I)
# Not 0007-use-jinja-template, which is a decision.
TEMPLATE = re.compile(r"(?:[\W_\dxn]|m?adr|decision|record)*+template(?:[\W_]|bare|minimal|short|full)*+", re.I)
PLACEHOLDER = re.compile(r".{0,20}[{\[<][\w ,-]*\btitle\b[\w ,-]*[}\]>]", re.I)
DECISION = re.compile(r"(?:the |final )?decision(?: outcome)?|chosen (?:option|solution)")
CONTEXT = re.compile(r"context(?: and problem statement)?|problem(?: statement)?|consequences")
STATUS, DATE = re.compile("status"), re.compile("date|decided|decision date|created")
# A status opens a line or a clause. In "Accepted; supersedes the deprecated cache" only the first word is one.
OPENING = r"(?:^|[,;.(>→~–—-])[\W\d_]{0,30}(?:now )?"
ENDED, ACCEPTED, OPEN = (
    re.compile(rf"{OPENING}({words})\b", re.I | re.M)
    for words in (
        "super[sc]eded|deprecated|rejected|obsoleted?|withdrawn|abandoned|declined|replaced|reverted|retired",
        "accepted|approved|adopted|decided|implemented",
        "proposed|draft|pending|deferred|postponed|(?:in|under) (?:review|discussion)|not accepted",
    )
)
LINK = re.compile(r"\[[^\[\]]*\]\([^()]*\)")


@dataclass(frozen=True)
class Candidate:
    """What may be one decision. Its first section has the title, if there is one."""

    front: dict[str, str]
    sections: list[Section]

    def section(self, name: re.Pattern[str]) -> Section | None:
        return next((each for each in self.sections if name.fullmatch(label(each))), None)

    def value(self, name: re.Pattern[str]) -> str:
        """From the front matter, a section of that name, a line near the top, or a heading such as "Status: Draft"."""
        top = "\n".join([*(each.body for each in self.sections[:2]), *(each.heading for each in self.sections)])
        section = self.section(name)
        return named(self.front, name) or (section and section.body) or named(fields_in(top), name)

    @property
    def title(self) -> str:
        first = next((each for each in self.sections if each.path), Section((), ""))
        is_part = any(name.fullmatch(label(first)) for name in (DECISION, CONTEXT, STATUS, DATE))
        return self.front.get("title") or ("" if is_part else first.heading)

    @property
    def has_the_form(self) -> bool:
        status, says_decision = self.value(STATUS), self.section(DECISION) or self.value(DECISION)
        has_status = any(each.search(status) for each in (ENDED, ACCEPTED, OPEN))
        if says_decision:
            return has_status or bool(self.section(CONTEXT) or self.value(CONTEXT) or NUMBERED.match(self.title))
        return has_status and bool(NUMBERED.match(self.title))


def parts_in(document: Document, file: Path) -> Iterator[Part]:
    """Decisions if it has any, and notes of all else. A template or an index of decisions gives nothing."""
    whole = Candidate(document.front, document.sections)
    is_filed = any(map(FOLDER.fullmatch, file.parts[-3:-1])) or NUMBERED.match(file.stem)
    if (is_filed or whole.has_the_form) and (TEMPLATE.fullmatch(file.stem) or PLACEHOLDER.fullmatch(whole.title)):
        return
    if depth := depth_of_entries(document):
        yield from log(document, depth, file.stem)
    elif whole.has_the_form or (is_filed and document.sections and not INDEX.fullmatch(file.stem)):
        yield decision(whole, file.stem)
    elif not is_filed:
        yield from notes_in(document, file.stem)


def depth_of_entries(document: Document) -> int | None:
    """In a log of many decisions, the level of their headings."""
    for depth in (1, 2, 3):
        if sum(entry.has_the_form and bool(entry.title) for entry in entries(document, depth)) > 1:
            return depth
    return None


def entries(document: Document, depth: int) -> Iterator[Candidate]:
    for _, sections in groupby(document.sections, lambda each: each.path[:depth]):
        yield Candidate({}, list(sections))


def log(document: Document, depth: int, stem: str) -> Iterator[Part]:
    others: list[Section] = []
    for entry in entries(document, depth):
        if not entry.has_the_form:
            others += entry.sections
        elif not PLACEHOLDER.fullmatch(entry.title):
            yield decision(entry, stem, entry.title)
    yield from notes_in(Document(document.front, others), stem)


def decision(record: Candidate, stem: str, heading: str = "") -> Part:
    """A briefing shows only the first lines, so the decision goes before its context."""
    title, status, chosen = record.title or stem, record.value(STATUS), record.section(DECISION)
    standing = not_in_force(status)
    lead = f"{standing.capitalize()}, not in force: {title}" if standing else title
    rest = [each.body if each.heading == title else str(each) for each in record.sections if each is not chosen]
    front = [f"{name.capitalize()}: {value}" for name, value in record.front.items() if value and name != "title"]
    texts = [chosen.body if chosen else record.value(DECISION), *rest, "\n".join(front)]
    date = date_in(record.value(DATE)) or date_in(status) or date_in(title) or date_in(stem)
    return Part(title, lead, "\n\n".join(filter(None, texts)), heading, True, not standing, date)


def not_in_force(status: str) -> str | None:
    """The word that says so. A link's text is another record's title, and says nothing of this one."""
    status = LINK.sub("", status).strip() or status
    found = ENDED.search(status) or (None if ACCEPTED.search(status) else OPEN.search(status))
    return found[1] if found else None


def label(section: Section) -> str:
    """Without a number or an emoji before it, or a colon after."""
    return re.sub(r"^[\W\d_]+", "", section.heading).rstrip(": ").lower()


def named(fields: dict[str, str], name: re.Pattern[str]) -> str:
    return next((value for key, value in fields.items() if value and name.fullmatch(key)), "")
