"""Cuts an ordinary document into parts that make sense alone."""

import zlib
from collections.abc import Iterator
from itertools import groupby, takewhile, zip_longest

from scrubjay.capture.markdown.document import Document, Part, Section, blocks_in, date_in
from scrubjay.embedding.embedder import chunks

# A section under TINY joins its tiny neighbours, in groups of GROUP to MAX_GROUP characters.
TINY, GROUP, MAX_GROUP = 120, 400, 1500
MAX_CODE_CHARS = 8000


def notes_in(document: Document, stem: str) -> Iterator[Part]:
    tops = {each.path[0] for each in document.sections if each.path}
    name = document.front.get("title") or (tops.pop() if len(tops) == 1 else stem)
    date = date_in(document.front.get("date", ""))
    for group in groups(with_content(document)):
        shared = shared_path(group)
        title = " > ".join(shared if shared[:1] == (name,) else (name, *shared))
        body = "\n\n".join(each.body if each.path == shared else str(each) for each in group)
        if any(each.body for each in group) or len(group) > 1:
            yield Part(title, title, body, group[0].heading, date=date)


def with_content(document: Document) -> Iterator[Section]:
    """A heading with nothing but others under it lives on in their titles."""
    summary = (document.front.get("description") or document.front.get("summary", "")).strip(">-+")
    for section, following in zip_longest(document.sections, document.sections[1:]):
        if section.body or not following or following.path[:-1] != section.path:
            yield Section(section.path, f"{summary}\n\n{section.body}".strip("\n"))
            summary = ""


def groups(sections: Iterator[Section]) -> Iterator[list[Section]]:
    """A group ends by what it holds and not by its place, so that a new entry in a changelog changes few others."""
    for is_tiny, run in groupby(sections, lambda each: len(each.body) < TINY):
        group, size = [], 0
        for section in run:
            group.append(section)
            size += len(text := str(section))
            if not is_tiny or size >= MAX_GROUP or (size >= GROUP and zlib.crc32(text.encode()) % 4 == 0):
                yield group
                group, size = [], 0
        if group:
            yield group


def shared_path(group: list[Section]) -> tuple[str, ...]:
    levels = zip(*(each.path for each in group), strict=False)
    return tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))


def pieces(text: str, size: int) -> Iterator[str]:
    """Cut between blocks where that can be done. A short remainder stays with what it follows or leads to."""
    piece, left = "", len(text)
    for block in small_blocks(text, size):
        if len(piece) + len(block) > size and min(len(piece.strip()), left) >= GROUP:
            yield piece.strip("\n")
            piece = ""
        piece += block
        left -= len(block)
    yield piece.strip("\n")


def small_blocks(text: str, size: int) -> Iterator[str]:
    for source, token, _ in blocks_in(text):
        is_whole = len(source) <= (max(size, MAX_CODE_CHARS) if token.type in ("fence", "table_open") else size)
        yield from [source] if is_whole else chunks(source, size)
