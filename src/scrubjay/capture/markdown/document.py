"""A Markdown text as its front matter and its sections."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from scrubjay.record import now

BLOCKS = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])
INLINE = MarkdownIt("commonmark")
MAX_HEADING_CHARS = 300
FRONT_MATTER = re.compile(r"(---|\+\+\+)\n((?:#.*\n|\n)*+[\w-]+ ?[:=](?s:.*?))\n(?:\1|\.\.\.)(?:\n|$)")
# "status: x" and "status = x" in front matter; "* Status: x", "**Status:** x" and "| Status | x |" in a text.
FIELD = re.compile(r"^[-*+>|_ \t]{0,9}([^\W_][\w -]{0,30}?)[*_ \t]{0,30}[:=|][*_]{0,2}(.*)", re.MULTILINE)
EMBEDDED_FILE = re.compile(r"data:[\w/+.-]{1,80};base64,[\w+/=]+")
OWN_ANCHOR = re.compile(r" ?\{#[\w-]+\}$")
# Not 01/02/2024, which may be either of two days.
DATES = [
    (re.compile(r"(?<!\d)(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)"), "%Y %m %d"),
    (re.compile(r"^(\d{4})(\d\d)(\d\d)(?!\d)"), "%Y %m %d"),
    (re.compile(r"\b(\d\d?)\.(\d\d?)\.(\d{4})\b"), "%d %m %Y"),
    (re.compile(r"\b(\d\d?)(?:st|nd|rd|th)?[ -]([A-Za-z]{3})[a-z]*[ ,.-]{1,2}(\d{4})\b"), "%d %b %Y"),
    (re.compile(r"\b([A-Za-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})\b"), "%b %d %Y"),
]


@dataclass(frozen=True)
class Section:
    path: tuple[str, ...]
    """Its heading, after those that it is under. Empty before the first."""
    body: str

    @property
    def heading(self) -> str:
        return self.path[-1] if self.path else ""

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.heading and f"{'#' * len(self.path)} {self.heading}", self.body]))


@dataclass(frozen=True)
class Document:
    front: dict[str, str]
    sections: list[Section]


@dataclass(frozen=True)
class Part:
    """What is to be remembered as one thing. Its text is its lead and then its body."""

    title: str
    lead: str
    body: str
    heading: str = ""
    is_decision: bool = False
    in_force: bool = True
    date: datetime | None = None


def parse(text: str) -> Document:
    text = EMBEDDED_FILE.sub("data:…", text).lstrip("\n")
    front = FRONT_MATTER.match(text)
    sections = [each for each in sections_in(text[front.end() if front else 0 :]) if each.path or each.body]
    return Document(fields_in(front[2] if front else ""), sections)


def fields_in(text: str) -> dict[str, str]:
    fields: dict[str, str] = {}
    for name, value in FIELD.findall(text):
        fields.setdefault(name.lower(), value.strip(" \t|\"'"))
    return fields


def sections_in(text: str) -> Iterator[Section]:
    above: dict[int, str] = {}
    body: list[str] = []
    for source, token, following in blocks_in(text):
        # A line of dashes right under a paragraph makes a heading of it, which is seldom meant.
        if token.type == "heading_open" and len(name := following.content) <= MAX_HEADING_CHARS and "\n" not in name:
            yield Section(tuple(filter(None, above.values())), "".join(body).strip("\n"))
            level = int(token.tag[1])
            above = {each: title for each, title in above.items() if each < level} | {level: plain(name)}
            # Definitions of links leave no token, and so follow the block before them.
            body = source.splitlines(keepends=True)[1 if token.markup[0] == "#" else 2 :]
        elif token.type == "html_block" and source.startswith("<!--") and "-->" in source:
            body.append(source.partition("-->")[2].lstrip())
        else:
            body.append(source.partition("\n")[2] if token.type == "hr" else source)
    yield Section(tuple(filter(None, above.values())), "".join(body).strip("\n"))


def blocks_in(text: str) -> Iterator[tuple[str, Token, Token]]:
    """The source of each outermost block, with its first two tokens. Together they are the whole text."""
    lines, nothing = [f"{line}\n" for line in text.split("\n")], Token("", "", 0)
    tokens = pairwise([*BLOCKS.parse(text), nothing])
    starts = [(0, nothing, nothing), *((one.map[0], one, two) for one, two in tokens if one.map and not one.level)]
    for (start, token, following), (end, _, _) in pairwise([*starts, (len(lines), nothing, nothing)]):
        yield "".join(lines[start:end]), token, following


def plain(markdown: str) -> str:
    """Without links, images and emphasis. `__init__` and `Vec<T>` stay as they were typed."""
    tokens = INLINE.parseInline(OWN_ANCHOR.sub("", markdown))[0].children or []
    kept = (each.markup if each.markup.startswith("_") else each.content for each in tokens if each.type != "image")
    return " ".join(re.sub(r"</?(?:a|img|br|span)\b[^>]*>", "", "".join(kept)).split())


def date_in(text: str) -> datetime | None:
    for shape, form in DATES:
        if found := shape.search(text):
            with suppress(ValueError):
                date = datetime.strptime(" ".join(found.groups()), form).replace(tzinfo=UTC)
                if date.year > 1970 and date <= now():
                    return date
    return None
